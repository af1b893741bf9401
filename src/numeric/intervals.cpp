#include "numeric/intervals.hpp"

#include <algorithm>

namespace adata::numeric {

Intervals united(std::vector<Range> ranges, Index gap) {
  if (!std::ranges::is_sorted(ranges, {}, &Range::begin))
    std::ranges::sort(ranges, {}, &Range::begin);
  std::size_t kept = 0;
  for (const Range range : ranges) {
    if (range.empty()) continue;
    if (kept > 0 && range.begin - ranges[kept - 1].end <= gap) {
      ranges[kept - 1].end = std::max(ranges[kept - 1].end, range.end);
    } else {
      ranges[kept++] = range;
    }
  }
  ranges.resize(kept);
  return ranges;
}

Intervals intersection(const Intervals& first, const Intervals& second) {
  Intervals shared;
  for (auto a = first.begin(), b = second.begin(); a != first.end() && b != second.end();) {
    const Range both{std::max(a->begin, b->begin), std::min(a->end, b->end)};
    if (!both.empty()) shared.push_back(both);
    ++(a->end < b->end ? a : b);
  }
  return shared;
}

Intervals difference(const Intervals& all, const Intervals& taken) {
  if (all.empty()) return {};
  Intervals left;
  left.reserve(taken.size() + 1);
  Index begin = all.front().begin;
  for (const Range range : taken) {
    left.push_back({begin, range.begin});
    begin = range.end;
  }
  left.push_back({begin, all.back().end});
  return intersection(all, left);
}

}  // namespace adata::numeric
