#pragma once

#include <bit>

#include "numeric/binary_calls.hpp"

// Walks along one read's calls in time that follows their number, not the length of the region.
namespace adata::numeric {

/// Gives `visit` each called site in order, and whether it is modified.
template <class Visit>
void for_each_call(const BinaryCalls& calls, Index read, const Visit& visit) {
  for (Index first = 0; const BinaryCalls::Word& word : calls.row(read)) {
    for (std::uint64_t rest = word.called; rest != 0; rest &= rest - 1) {
      const int bit = std::countr_zero(rest);
      visit(first + bit, (word.modified >> bit & 1) != 0);
    }
    first += 64;
  }
}

/// The stretches of sites that all have a call.
inline std::vector<Range> called_runs(const BinaryCalls& calls, Index read) {
  std::vector<Range> runs;
  for_each_call(calls, read, [&](Index site, bool) {
    if (runs.empty() || runs.back().end != site) runs.push_back({site, site});
    ++runs.back().end;
  });
  return runs;
}

}  // namespace adata::numeric
