#pragma once

#include "numeric/embedding/neighbours.hpp"

namespace adata::numeric {

struct Edge {
  std::int32_t from;
  std::int32_t to;
  float weight;
};

/// UMAP's weight for each neighbour of one point: 1 for the nearest, falling off so that they add
/// up to log2 of their number plus one.
std::vector<float> membership_weights(const std::vector<Neighbour>& neighbours);

/// The fuzzy union of every point's memberships, with each edge in both directions, sorted.
/// `neighbours` counts the point itself, as in umap-learn.
std::vector<Edge> fuzzy_graph(const Points& points, Index neighbours);

}  // namespace adata::numeric
