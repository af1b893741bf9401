#include "numeric/duplicates/close_reads.hpp"

#include <algorithm>
#include <bit>

#include "numeric/dispatch.hpp"

namespace adata::numeric {
namespace {

/// Adds the `others` that overlap `read` and differ from it at no more than `most` sites. Most
/// pairs pass that within their first few words, and are compared no further.
ADATA_CLONED_FOR("popcnt")
void compare_within(Index most, const BinaryCalls& calls, std::span<const Range> words, Index read,
                    std::span<const Index> others, std::vector<CloseRead>& found) {
  const auto own = calls.row(read);
  const Range own_words = words[read];
  for (const Index other : others) {
    const auto theirs = calls.row(other);
    const auto differing_in = [&](Index i) {
      return (own[i].modified ^ theirs[i].modified) & own[i].called & theirs[i].called;
    };
    const Range both{std::max(own_words.begin, words[other].begin),
                     std::min(own_words.end, words[other].end)};
    Index differing = 0;
    for (Index i = both.begin; i < both.end && differing <= most; i += 2) {
      differing += std::popcount(differing_in(i));
      if (i + 1 < both.end) differing += std::popcount(differing_in(i + 1));
    }
    if (differing > most || both.empty()) continue;
    Index shared = 0;
    for (Index i = both.begin; i < both.end; ++i)
      shared += std::popcount(own[i].called & theirs[i].called);
    found.push_back({other, shared, differing});
  }
}

}  // namespace

CloseReads::CloseReads(const BinaryCalls& calls, Closeness closeness)
    : calls_(calls), closeness_(closeness) {
  for (Index read = 0; read < calls.reads(); ++read) {
    const auto row = calls.row(read);
    Range used{0, std::ssize(row)};
    while (!used.empty() && row[used.begin].called == 0) ++used.begin;
    while (!used.empty() && row[used.end - 1].called == 0) --used.end;
    words_.push_back(used);
    most_differing_.push_back(
        static_cast<Index>(closeness.distance * static_cast<double>(calls.called(read))) + 1);
  }
}

void CloseReads::find(Index read, std::span<const Index> others,
                      std::vector<CloseRead>& found) const {
  found.clear();
  compare_within(most_differing_[read], calls_, words_, read, others, found);
  std::erase_if(found, [&](const CloseRead& other) {
    return other.shared < std::max<Index>(closeness_.least_shared_sites, 1) ||
           static_cast<double>(other.differing) / static_cast<double>(other.shared) >=
               closeness_.distance;
  });
}

}  // namespace adata::numeric
