#pragma once

#include "numeric/binary_calls.hpp"

namespace adata::numeric {

/// Among the reads called at two sites: how many there are, and how many have a 1 at the first, at
/// the second and at both. Each statistic is NaN where it is undefined.
struct Contingency {
  std::int32_t reads = 0;
  std::int32_t first = 0;
  std::int32_t second = 0;
  std::int32_t both = 0;

  double pearson() const;
  /// The share of reads with a 1 at both, or 0 without reads.
  double joint_frequency() const;
  /// These two need ten reads. The risk is of a 1 at the second site, given a 1 or a 0 at the
  /// first.
  double chi_squared() const;
  double relative_risk() const;
};

/// Calls packed by site, so that a pair of sites is counted 64 reads at a time.
class SitePairs {
 public:
  SitePairs(const BinaryCalls& calls, const std::vector<Index>& reads,
            const std::vector<Index>& sites);

  Index sites() const { return by_site_.reads(); }

  /// Row-major, for a box of sites x sites.
  std::vector<Contingency> count(const Box& pairs) const;

 private:
  BinaryCalls by_site_;
};

}  // namespace adata::numeric
