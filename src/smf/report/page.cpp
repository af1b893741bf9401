#include "smf/report/page.hpp"

#include <algorithm>
#include <cmath>

#include "numeric/spread.hpp"
#include "smf/layout/spatial.hpp"

namespace adata::smf::figures {
namespace {

constexpr double kPanelsInFullDetail = 24;
constexpr std::size_t kMostPanels = 1000;
constexpr Index kHeatmapLines = 300;

Range window_of(const ReadGroup& group, const Experiment& experiment) {
  const Range block{0, group.columns.size()};
  Range covered{block.end, 0};
  for (const Index row : group.rows) {
    const Range span = experiment.reads[row].span;
    covered = {std::min(covered.begin, span.begin), std::max(covered.end, span.end)};
  }
  // Only a block that is mostly empty is cut, so that the strands of an amplicon share an axis.
  return covered.empty() || 2 * covered.size() > block.size() ? block : covered;
}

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

Page::Page(const Dataset& file, const Preprocessed& source)
    : dataset(file),
      experiment(source),
      places(experiment.reads.size()),
      clusters(layout::read_clusters(dataset)) {
  for (const ReadGroup& group : experiment.groups) windows.push_back(window_of(group, experiment));
  choose_panels();
}

void Page::choose_panels() {
  std::vector<Cohort> cohorts = experiment.cohorts;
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
    for (const Index row : cohort.rows) places[row].panel = std::ssize(panels);
    for (Index line = 0; line < std::ssize(shown); ++line) places[shown[line]].line = line;
    by_names_[cohort.name] = panels.size();
    panels.push_back({std::move(cohort), std::move(shown)});
  }
}

Index Page::scaled(Index full) const {
  return static_cast<Index>(std::ceil(static_cast<double>(full) * detail_));
}

std::optional<std::size_t> Page::find_panel(const CohortName& name) const {
  const auto found = by_names_.find(name);
  return found == by_names_.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace adata::smf::figures
