#pragma once

#include "numeric/embedding/fuzzy_graph.hpp"

namespace adata::numeric {

struct LeidenOptions {
  /// More gives more and smaller clusters.
  double resolution = 0.1;
  std::uint64_t seed = 0;
};

/// Clusters a graph for the greatest modularity, and returns each point's cluster. They count from
/// 0, largest first. `edges` has every edge in both directions.
std::vector<Index> leiden_clusters(Index points, const std::vector<Edge>& edges,
                                   const LeidenOptions& options);

}  // namespace adata::numeric
