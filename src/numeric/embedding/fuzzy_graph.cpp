#include "numeric/embedding/fuzzy_graph.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace adata::numeric {

std::vector<float> membership_weights(const std::vector<Neighbour>& neighbours) {
  constexpr int kMostSteps = 64;
  constexpr float kTolerance = 1e-4F;
  const auto apart =
      std::ranges::find_if(neighbours, [](const Neighbour& n) { return n.distance > 0; });
  const float nearest = apart != neighbours.end() ? apart->distance : 0;
  const float target = std::log2(static_cast<float>(neighbours.size() + 1));

  std::vector<float> weights(neighbours.size(), 1);
  float low = 0;
  float high = INFINITY;
  float width = neighbours.empty() ? 0 : neighbours.back().distance - nearest;
  for (int step = 0; step < kMostSteps && width > 0; ++step) {
    std::ranges::transform(neighbours, weights.begin(), [&](const Neighbour& neighbour) {
      return std::exp(-std::max(neighbour.distance - nearest, 0.0F) / width);
    });
    const float sum = std::accumulate(weights.begin(), weights.end(), 0.0F);
    if (std::abs(sum - target) < kTolerance) break;
    (sum > target ? high : low) = width;
    width = std::isinf(high) ? 2 * width : (low + high) / 2;
  }
  return weights;
}

std::vector<Edge> fuzzy_graph(const Points& points, Index neighbours) {
  const NeighbourSearch search(points);
  std::vector<Edge> directed;
  for (std::int32_t i = 0; i < points.count; ++i) {
    const std::vector<Neighbour> found = search.nearest(points[i], neighbours - 1, i);
    const std::vector<float> weights = membership_weights(found);
    for (std::size_t k = 0; k < found.size(); ++k) {
      directed.push_back({i, found[k].point, weights[k]});
      directed.push_back({found[k].point, i, weights[k]});
    }
  }
  std::ranges::sort(directed, {},
                    [](const Edge& edge) { return std::tuple(edge.from, edge.to, edge.weight); });

  std::vector<Edge> edges;
  for (const Edge& edge : directed) {
    if (edges.empty() || edges.back().from != edge.from || edges.back().to != edge.to) {
      edges.push_back(edge);
    } else {
      edges.back().weight += edge.weight - edges.back().weight * edge.weight;
    }
  }
  return edges;
}

}  // namespace adata::numeric
