#include "smf/hmm/read_intervals.hpp"

#include <algorithm>
#include <utility>

#include "smf/layout/keys.hpp"
#include "smf/model/own_offsets.hpp"

namespace adata::smf {

ReadIntervals::ReadIntervals(const Experiment& experiment, Visit visit)
    : experiment_(experiment), visit_(std::move(visit)) {
  const std::vector<double> used = experiment.has(layout::kUsedColumn)
                                       ? experiment.numbers(layout::kUsedColumn)
                                       : std::vector<double>(experiment.reads.size(), 1);
  own_offsets_ = own_offsets(experiment, [&](Index row) { return used[row] == 1; });
  for (Index row = 0; row < std::ssize(used); ++row) {
    if (const Index first = experiment.molecules.first_row(row); first != row) waiting_[first];
  }
}

void ReadIntervals::add(Index row, const std::vector<Range>& positions) {
  const auto read = waiting_.find(experiment_.molecules.first_row(row));
  if (read == waiting_.end()) return visit_(row, positions);
  const Range own = experiment_.group_of(row).positions_of(own_offsets_[row]);
  for (const Range whole : positions) {
    const Range part{std::max(whole.begin, own.begin), std::min(whole.end, own.end)};
    if (!part.empty()) read->second.push_back(part);
  }
}

void ReadIntervals::finish() {
  for (auto& [row, parts] : std::exchange(waiting_, {})) {
    std::ranges::sort(parts, {}, &Range::begin);
    // An interval that lies where two regions meet has a part in each.
    std::vector<Range> joined;
    for (const Range part : parts) {
      if (joined.empty() || joined.back().end < part.begin) joined.push_back(part);
      joined.back().end = part.end;
    }
    if (!joined.empty()) visit_(row, joined);
  }
}

}  // namespace adata::smf
