#pragma once

#include <optional>

#include "numeric/binary_calls.hpp"
#include "numeric/embedding/neighbours.hpp"
#include "numeric/embedding/pca.hpp"
#include "numeric/random.hpp"

namespace adata::numeric {

/// Principal components of reads that lack some calls. Without missing calls it is ordinary PCA.
///
/// Any fixed value for a missing call, the site's mean included, makes reads that lack the same
/// sites resemble each other. So missing calls are drawn at random from what the read's own calls
/// predict, by probabilistic PCA, and reads then scatter alike whichever sites they cover.
class CallPca {
 public:
  CallPca(const BinaryCalls& calls, Index components);

  /// The components of any reads on the same sites.
  Points project(const BinaryCalls& calls, Random& random) const;

 private:
  void fit_factors(const BinaryCalls& calls, const std::vector<Index>& depths);

  /// 1 modified, 0 unmodified, and otherwise a draw, or without `random` what is expected.
  Points complete(const BinaryCalls& calls, Random* random) const;

  std::vector<float> means_;
  /// For each site, how it follows each factor.
  Points loadings_;
  /// The variance that the factors leave along any one axis.
  double noise_ = 1e-3;
  Pca pca_;
  /// The reads that lack no call, and a search of their components if they are many.
  BinaryCalls donors_{0, 0};
  std::optional<NeighbourSearch> donor_search_;
};

}  // namespace adata::numeric
