#include "smf/layout/read_extents.hpp"

#include <algorithm>
#include <cmath>

#include "adata/views.hpp"
#include "model/columns.hpp"
#include "smf/layout/keys.hpp"

namespace adata::smf::layout {
namespace {

bool records_gaps(const Experiment& experiment) {
  return experiment.has(kGapStartColumn) && experiment.has(kGapEndColumn);
}

/// For each pair, the bases of its span that neither its mates nor a deletion account for.
std::vector<double> bases_unaccounted_for(const Experiment& experiment) {
  std::vector<double> bases(experiment.reads.size());
  if (!experiment.has("pair_state")) return bases;
  const std::vector<std::string> states = experiment.texts("pair_state");
  const std::vector<double> starts = experiment.numbers(kStartColumn);
  const std::vector<double> ends = experiment.numbers(kEndColumn);
  const std::vector<double> mapped = experiment.numbers("mapped_length");
  const std::vector<double> deleted = experiment.numbers("max_deletion_length");
  for (std::size_t row = 0; row < bases.size(); ++row) {
    if (states[row] == "proper_pair" || states[row] == "discordant")
      bases[row] = ends[row] - starts[row] - mapped[row] - deleted[row];
  }
  return bases;
}

/// Of the stretches between two calls that are `least` bases long, that with most uncalled sites.
Range emptiest_stretch(std::span<const float> values, const std::vector<SiteFlags>& sites,
                       double least) {
  SiteFlags called = 0;
  for (std::size_t i = 0; i < values.size(); ++i) called |= std::isnan(values[i]) ? 0 : sites[i];
  Range best;
  Index most = 0;
  for (Index at = 0, begin = -1, missed = 0; at < std::ssize(values); ++at) {
    if (std::isnan(values[at])) {
      missed += (sites[at] & called) != 0 ? 1 : 0;
      continue;
    }
    if (begin >= 0 && missed > most && static_cast<double>(at - begin) >= least) {
      best = {begin, at};
      most = missed;
    }
    begin = at + 1;
    missed = 0;
  }
  return best;
}

}  // namespace

void read_extents(Experiment& experiment, const Table& var) {
  const bool has_gaps = records_gaps(experiment);
  const std::vector<double> starts = experiment.numbers(kStartColumn);
  const std::vector<double> ends = experiment.numbers(kEndColumn);
  const std::vector<double> gap_starts = has_gaps ? experiment.numbers(kGapStartColumn) : ends;
  const std::vector<double> gap_ends = has_gaps ? experiment.numbers(kGapEndColumn) : ends;
  const ArrayPtr all = cast(as_plain_array(*var.columns.find(kPositionColumn)), DType::Float64);
  for (const ReadGroup& group : experiment.groups) {
    const Values values = all->read_rows(group.columns);
    const auto positions = values.as<double>();
    // Among columns that were reordered, a span is no range, and the whole block stands for it.
    const bool in_order = std::ranges::is_sorted(positions);
    const auto offset = [&](double position) -> Index {
      return std::ranges::lower_bound(positions, position) - positions.begin();
    };
    for (const Index row : group.rows) {
      Read& read = experiment.reads[row];
      read.span =
          in_order ? Range{offset(starts[row]), offset(ends[row])} : Range{0, group.columns.size()};
      if (in_order && gap_starts[row] < gap_ends[row])
        read.gap = {offset(gap_starts[row]), offset(gap_ends[row])};
    }
  }
}

void infer_unrecorded_gaps(Experiment& experiment, Task& task) {
  if (records_gaps(experiment)) return;
  const std::vector<double> lacking = bases_unaccounted_for(experiment);
  if (std::ranges::none_of(lacking, [](double bases) { return bases > 0; })) return;
  experiment.for_each_read<float>(
      *experiment.x, task, [&](Index row, std::span<const float> values) {
        // Only the longest deletion is known, and others may explain some of what is lacking.
        if (lacking[row] > 0)
          experiment.reads[row].gap =
              emptiest_stretch(values, experiment.group_of(row).own_sites, lacking[row] / 2);
      });
}

}  // namespace adata::smf::layout
