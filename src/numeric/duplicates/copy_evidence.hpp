#pragma once

#include <array>

#include "numeric/duplicates/close_reads.hpp"

namespace adata::numeric {

struct SitePlace {
  /// Sites of one kind, such as GpC, are marked by one enzyme. Only they are neighbours.
  int kind = 0;
  /// Along the reference, in bases.
  Index position = 0;

  auto operator<=>(const SitePlace&) const = default;
};

/// Tells a copy from a look-alike. Independent molecules often have the same chromatin, but only
/// copies also share the enzyme's luck: the open sites that it missed, and the covered ones that it
/// hit. A pair must pass two tests of that, both calibrated on the group's own reads.
class CopyEvidence {
 public:
  /// `family_sizes` has, for one read of each family of close reads, the family's size, and 0 for
  /// the others, so that copies do not make their own pattern look common. `chance` is the accepted
  /// chance that an independent read is taken for a copy.
  CopyEvidence(const BinaryCalls& calls, const std::vector<SitePlace>& places,
               const std::vector<Index>& family_sizes, double distance, double chance);

  /// `close_reads` is the number of reads that were close to `read`, of which `other` was the best.
  bool shows_copy(Index read, const CloseRead& other, Index close_reads) const;

  /// Whether a faultless copy of this read would be recognised.
  bool could_show_copy(Index read) const;

 private:
  /// A call. Its context is the read's calls at the two neighbouring sites, as a number from 0
  /// to 3.
  struct Call {
    Index site;
    bool modified;
    int context;
  };

  /// How often each context has a 0 and a 1.
  struct ContextCounts {
    std::array<std::array<std::int32_t, 2>, 4> counts{};

    void add(const Call& call);
    double chance_of(const Call& call) const;
  };

  std::vector<Call> calls_of(Index read) const;
  double surprise(Index read, Index other) const;
  double same_chromatin_distance(const std::vector<SitePlace>& places,
                                 const std::vector<Index>& family_sizes) const;

  const BinaryCalls& calls_;
  double distance_;
  double chance_;
  /// The sites by kind, and then along the reference.
  std::vector<Index> order_;
  std::vector<ContextCounts> by_site_;
  double same_chromatin_distance_ = 0;
};

}  // namespace adata::numeric
