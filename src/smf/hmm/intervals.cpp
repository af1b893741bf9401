#include "smf/hmm/intervals.hpp"

#include <algorithm>
#include "runtime/scratch.hpp"

namespace adata::smf {

void IntervalStore::append(std::span<const ReadInterval> intervals, Index end_row,
                           Scratch& scratch) {
  const Index before = size();
  for (Index row = std::ssize(row_starts_); row <= end_row; ++row) {
    const auto next = std::ranges::lower_bound(intervals, row, {}, &ReadInterval::row);
    row_starts_.push_back(before + (next - intervals.begin()));
  }
  if (intervals.empty()) return;
  const auto space = scratch.allocate(intervals.size_bytes());
  space->write(0, std::as_bytes(intervals));
  pieces_.push_back({{before, size()}, space->extent()});
}

std::vector<ReadInterval> IntervalStore::read(Range positions) const {
  std::vector<ReadInterval> intervals(positions.size());
  auto piece = std::ranges::upper_bound(pieces_, positions.begin, {},
                                        [](const Piece& one) { return one.positions.end; });
  for (Index at = positions.begin; at < positions.end; ++piece) {
    const Index count = std::min(positions.end, piece->positions.end) - at;
    piece->bytes.read(
        (at - piece->positions.begin) * sizeof(ReadInterval),
        std::as_writable_bytes(std::span(intervals).subspan(at - positions.begin, count)));
    at += count;
  }
  return intervals;
}

}  // namespace adata::smf
