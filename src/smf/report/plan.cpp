#include "smf/report/plan.hpp"

#include <algorithm>
#include <cmath>

#include "adata/views.hpp"
#include "numeric/spread.hpp"
#include "smf/grouping.hpp"
#include "smf/unsequenced.hpp"

namespace adata::smf::figures {
namespace {

constexpr double kPanelsInFullDetail = 24;
constexpr std::size_t kMostPanels = 1000;
constexpr Index kHeatmapLines = 300;

}  // namespace

std::vector<Range> Bins::members(const std::vector<Index>& sites) const {
  const auto rank = [&](Index at) { return std::ranges::lower_bound(sites, at) - sites.begin(); };
  std::vector<Range> all;
  for (Index i = 0; i < count(); ++i) {
    const Range bin = (*this)[i];
    Range inside{rank(bin.begin), rank(bin.end)};
    if (inside.empty() && !sites.empty()) {
      const auto distance = [&](Index site) {
        return std::abs(sites[site] - (bin.begin + bin.end) / 2);
      };
      const Index before = std::max<Index>(inside.begin - 1, 0);
      const Index after = std::min(inside.begin, std::ssize(sites) - 1);
      const Index nearest = distance(before) <= distance(after) ? before : after;
      if (distance(nearest) <= kReach) inside = {nearest, nearest + 1};
    }
    all.push_back(inside);
  }
  return all;
}

Plan::Plan(Experiment source, Task& task)
    : experiment(std::move(source)),
      filtered(has("passes_dedup")),
      targets(filtered ? experiment.targets() : site_types_named(experiment.usual_sites())),
      reads(experiment.places.size()),
      samples(cohort_labels(experiment.dataset)),
      clusters(has("leiden") ? experiment.texts("leiden")
                             : std::vector<std::string>(reads.size())) {
  if (!filtered) {
    experiment.dataset.obs.columns.set(
        "passes_dedup",
        in_memory(Values::of(DType::Bool, std::vector<std::uint8_t>(reads.size(), 1))));
  }
  locate_reads(task);
  choose_panels();
}

void Plan::locate_reads(Task& task) {
  const std::vector<Range> gaps = unsequenced_gaps(experiment, task);
  const std::vector<double> starts = experiment.numbers("reference_start");
  const std::vector<double> ends = experiment.numbers("reference_end");
  for (const ReadGroup& group : experiment.groups) {
    const Range block{group.first_position, group.first_position + group.columns.size()};
    const auto in_block = [&](double at) {
      return static_cast<Index>(std::fmin(std::fmax(at, block.begin), block.end));
    };
    Range covered{block.end, block.begin};
    for (const Index row : group.rows) {
      const Range span = reads[row].span = {in_block(starts[row]), in_block(ends[row])};
      reads[row].gap = {block.begin + gaps[row].begin, block.begin + gaps[row].end};
      covered = {std::min(covered.begin, span.begin), std::max(covered.end, span.end)};
    }
    // Only a block that is mostly empty is cut, so that the strands of an amplicon share an axis.
    windows.push_back(covered.empty() || 2 * covered.size() > block.size() ? block : covered);
  }
}

void Plan::choose_panels() {
  std::vector<Cohort> cohorts = experiment.cohorts();
  for (const Cohort& cohort : cohorts) {
    for (const Index row : cohort.rows) reads[row].used = true;
  }
  if (cohorts.size() > kMostPanels) {
    std::ranges::stable_sort(cohorts, std::greater(),
                             [](const Cohort& cohort) { return cohort.rows.size(); });
    omitted = static_cast<Index>(cohorts.size() - kMostPanels);
    cohorts.resize(kMostPanels);
  }
  detail_ = std::sqrt(kPanelsInFullDetail /
                      std::max(kPanelsInFullDetail, static_cast<double>(cohorts.size())));
  for (Cohort& cohort : cohorts) {
    std::vector<Index> shown = numeric::spread(cohort.rows, scaled(kHeatmapLines)).chosen;
    for (const Index row : cohort.rows) reads[row].panel = std::ssize(panels);
    for (Index line = 0; line < std::ssize(shown); ++line) reads[shown[line]].line = line;
    by_names_[{cohort.sample, experiment.groups[cohort.group].name}] = panels.size();
    panels.push_back({std::move(cohort), std::move(shown)});
  }
}

Index Plan::scaled(Index full) const {
  return static_cast<Index>(std::ceil(static_cast<double>(full) * detail_));
}

std::optional<std::size_t> Plan::find_panel(const std::string& sample,
                                            const std::string& reference_strand) const {
  const auto found = by_names_.find({sample, reference_strand});
  return found == by_names_.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace adata::smf::figures
