#pragma once

#include <bit>
#include <cstdint>
#include <span>
#include <vector>

#include "numeric/spread.hpp"

namespace adata::numeric {

/// Reads x sites of 1, 0 or no call, at two bits each. Threads may fill different reads at once.
class BinaryCalls {
 public:
  /// Sixty-four sites.
  struct Word {
    std::uint64_t called = 0;
    std::uint64_t modified = 0;
  };

  BinaryCalls(Index reads, Index sites)
      : reads_(reads), sites_(sites), words_(ceil_div(sites, 64)), bits_(reads * words_) {}

  Index reads() const { return reads_; }
  Index sites() const { return sites_; }
  std::span<const Word> row(Index read) const {
    return std::span(bits_).subspan(read * words_, words_);
  }

  /// 1 modified, -1 unmodified, 0 no call.
  int at(Index read, Index site) const {
    const Word& word = bits_[read * words_ + site / 64];
    return static_cast<int>(2 * (word.modified >> site % 64 & 1)) -
           static_cast<int>(word.called >> site % 64 & 1);
  }

  /// Sets a site that has no call yet.
  void set(Index read, Index site, int call) {
    Word& word = bits_[read * words_ + site / 64];
    word.called |= static_cast<std::uint64_t>(call != 0) << site % 64;
    word.modified |= static_cast<std::uint64_t>(call > 0) << site % 64;
  }

  /// The number of sites at which a read has a call.
  Index called(Index read) const;

  BinaryCalls subset(const std::vector<Index>& reads, const std::vector<Index>& sites) const;

  /// For each site, how many reads have a call and how many a 1.
  struct SiteCounts {
    std::vector<Index> called;
    std::vector<Index> modified;
  };
  SiteCounts site_counts() const { return site_counts(first_indices(reads_)); }
  SiteCounts site_counts(const std::vector<Index>& reads) const;

 private:
  Index reads_;
  Index sites_;
  Index words_;
  std::vector<Word> bits_;
};

/// Gives `visit` each called site in order, and whether it is modified. The time follows the
/// number of calls, not the length of the region.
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
