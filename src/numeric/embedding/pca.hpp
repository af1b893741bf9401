#pragma once

#include "numeric/embedding/points.hpp"

namespace adata::numeric {

struct Pca {
  std::vector<float> centre;
  /// Unit vectors, by falling variance. Those beyond the data's dimensions are zero.
  Points axes;

  Points project(const Points& points) const;
};

/// Centred and unscaled. Each axis is turned so that its largest element is positive.
Pca fit_pca(const Points& points, Index components);

}  // namespace adata::numeric
