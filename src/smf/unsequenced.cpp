#include "smf/unsequenced.hpp"

#include <algorithm>
#include <cmath>

namespace adata::smf {
namespace {

std::vector<Range> recorded_gaps(const Experiment& experiment) {
  const std::vector<double> starts = experiment.numbers("unsequenced_start");
  const std::vector<double> ends = experiment.numbers("unsequenced_end");
  std::vector<Range> gaps(starts.size());
  for (const ReadGroup& group : experiment.groups) {
    const auto offset_of = [&](double position) {
      return static_cast<Index>(std::clamp(position - static_cast<double>(group.first_position),
                                           0.0, static_cast<double>(group.columns.size())));
    };
    for (const Index row : group.rows) {
      if (starts[row] < ends[row]) gaps[row] = {offset_of(starts[row]), offset_of(ends[row])};
    }
  }
  return gaps;
}

/// For each pair, the bases of its span that neither its mates nor a deletion account for.
std::vector<double> bases_unaccounted_for(const Experiment& experiment) {
  std::vector<double> bases(experiment.places.size());
  const auto is_there = [&](const char* name) {
    return experiment.dataset.obs.columns.contains(name);
  };
  if (!std::ranges::all_of(std::array{"pair_state", "reference_start", "reference_end",
                                      "mapped_length", "max_deletion_length"},
                           is_there))
    return bases;
  const std::vector<std::string> states = experiment.texts("pair_state");
  const std::vector<double> starts = experiment.numbers("reference_start");
  const std::vector<double> ends = experiment.numbers("reference_end");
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

std::vector<Range> unsequenced_gaps(const Experiment& experiment, Task& task) {
  const Mapping& columns = experiment.dataset.obs.columns;
  if (columns.contains("unsequenced_start") && columns.contains("unsequenced_end"))
    return recorded_gaps(experiment);

  const std::vector<double> lacking = bases_unaccounted_for(experiment);
  std::vector<Range> gaps(lacking.size());
  if (std::ranges::none_of(lacking, [](double bases) { return bases > 0; })) return gaps;
  experiment.for_each_read<float>(
      *experiment.x, task, [&](Index row, std::span<const float> values) {
        const ReadGroup& group = experiment.groups[experiment.places[row].first];
        // Only the longest deletion is known, and others may explain some of what is lacking.
        if (lacking[row] > 0)
          gaps[row] = emptiest_stretch(values, group.own_sites, lacking[row] / 2);
      });
  return gaps;
}

std::vector<Range> sequenced_parts(Range span, Range gap) {
  std::vector<Range> parts{span};
  if (!gap.empty())
    parts = {{span.begin, std::min(span.end, gap.begin)},
             {std::max(span.begin, gap.end), span.end}};
  std::erase_if(parts, std::mem_fn(&Range::empty));
  return parts;
}

}  // namespace adata::smf
