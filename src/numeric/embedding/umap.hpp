#pragma once

#include <cstdint>

#include "numeric/embedding/neighbours.hpp"

namespace adata::numeric {

struct UmapOptions {
  /// More gives a layout that follows large-scale structure rather than local.
  Index neighbours = 15;
  /// More refines the layout, in proportional time.
  int epochs = 500;
  std::uint64_t seed = 0;
};

/// A two-dimensional UMAP with a minimum distance of 0.1. It starts from the first two coordinates
/// of the points, which should therefore be principal components. One seed always gives one layout.
class Umap {
 public:
  Umap(const Points& points, const UmapOptions& options);

  const Points& layout() const { return layout_; }

  /// Puts further points at the weighted mean of their neighbours among the fitted ones.
  Points place(const Points& points) const;

 private:
  Index neighbours_;
  NeighbourSearch search_;
  Points layout_;
};

}  // namespace adata::numeric
