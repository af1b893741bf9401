#pragma once

#include "numeric/embedding/points.hpp"

namespace adata::numeric {

struct Neighbour {
  float distance;
  std::int32_t point;
};

/// Exact Euclidean search, by comparison with every point: meant for some thousands of them.
class NeighbourSearch {
 public:
  explicit NeighbourSearch(const Points& points);

  /// The `count` nearest, nearest first, with ties to the lower index. `excluded` may be -1.
  std::vector<Neighbour> nearest(std::span<const float> query, Index count, Index excluded) const;

 private:
  /// One row for each dimension, so that distances are computed many points at a time.
  Points by_dimension_;
};

}  // namespace adata::numeric
