#pragma once

#include "numeric/binary_calls.hpp"

namespace adata::numeric {

/// Another read, compared over the sites called in both.
struct CloseRead {
  Index read = 0;
  Index shared = 0;
  Index differing = 0;
};

struct Closeness {
  /// Close reads differ at less than this share of the sites called in both.
  double distance = 0.07;
  Index least_shared_sites = 20;
};

/// Finds the reads that are close to a read.
class CloseReads {
 public:
  CloseReads(const BinaryCalls& calls, Closeness closeness);

  Index reads() const { return calls_.reads(); }

  /// Calls `visit(read, CloseRead)` for each close pair of one of `reads` and one of `others`.
  template <class Visit>
  void for_each_pair(Range reads, std::span<const Index> others, Visit visit) const {
    // So many of the others stay in the cache for all of `reads`.
    constexpr std::size_t kTile = 256;
    std::vector<CloseRead> found;
    for (std::size_t at = 0; at < others.size(); at += kTile) {
      for (Index read = reads.begin; read < reads.end; ++read) {
        find(read, others.subspan(at, std::min(kTile, others.size() - at)), found);
        for (const CloseRead& other : found) visit(read, other);
      }
    }
  }

  /// By how many differences a pair falls short of the distance. A long overlap counts for more
  /// than a short one.
  double margin(const CloseRead& other) const {
    return closeness_.distance * static_cast<double>(other.shared) -
           static_cast<double>(other.differing);
  }

 private:
  void find(Index read, std::span<const Index> others, std::vector<CloseRead>& found) const;

  const BinaryCalls& calls_;
  Closeness closeness_;
  /// For each read, the words that hold its calls, and a bound on its differences from a close one.
  std::vector<Range> words_;
  std::vector<Index> most_differing_;
};

}  // namespace adata::numeric
