#include "smf/preprocess/read_spans.hpp"

#include <algorithm>

#include "adata/views.hpp"
#include "model/columns.hpp"

namespace adata::smf {

std::vector<ReadSpan> read_spans(const Experiment& experiment) {
  const std::vector<double> starts = experiment.numbers("reference_start");
  const std::vector<double> ends = experiment.numbers("reference_end");
  const auto or_ends = [&](const char* column) {
    return experiment.dataset.obs.columns.contains(column) ? experiment.numbers(column) : ends;
  };
  const std::vector<double> gap_starts = or_ends("unsequenced_start");
  const std::vector<double> gap_ends = or_ends("unsequenced_end");
  const ArrayPtr all_positions = cast(
      as_plain_array(*experiment.dataset.var.columns.find("reference_position")), DType::Float64);

  std::vector<ReadSpan> spans(starts.size());
  for (const ReadGroup& group : experiment.groups) {
    const Values values = all_positions->read_rows(group.columns);
    const auto positions = values.as<double>();
    // Among columns that were reordered, a span is no range, and the whole block stands for it.
    const bool in_order = std::ranges::is_sorted(positions);
    const auto offset = [&](double position) -> Index {
      return std::ranges::lower_bound(positions, position) - positions.begin();
    };
    for (const Index row : group.rows) {
      const Range whole =
          in_order ? Range{offset(starts[row]), offset(ends[row])} : Range{0, group.columns.size()};
      const Range gap = in_order ? Range{offset(gap_starts[row]), offset(gap_ends[row])} : Range{};
      if (whole.empty()) continue;
      spans[row] = {whole, Range{}};
      if (gap.empty() || gap.begin < whole.begin || gap.end > whole.end) continue;
      spans[row] = {Range{whole.begin, gap.begin}, Range{gap.end, whole.end}};
    }
  }
  return spans;
}

}  // namespace adata::smf
