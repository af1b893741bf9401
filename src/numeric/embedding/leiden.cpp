#include "numeric/embedding/leiden.hpp"

#include <igraph.h>

#include <algorithm>
#include <memory>
#include <mutex>
#include <numeric>

#include "adata/error.hpp"

namespace adata::numeric {
namespace {

void check_igraph(igraph_error_t status) {
  if (status != IGRAPH_SUCCESS)
    throw Error(Code::Internal,
                std::string("Leiden clustering failed: ") + igraph_strerror(status));
}

std::vector<Index> numbered_by_size(std::span<const igraph_integer_t> membership, Index clusters) {
  std::vector<Index> sizes(clusters);
  for (const Index cluster : membership) ++sizes[cluster];
  std::vector<Index> order(clusters);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](Index cluster) { return sizes[cluster]; });
  std::vector<Index> rank(clusters);
  for (Index i = 0; i < clusters; ++i) rank[order[i]] = i;

  std::vector<Index> labels;
  labels.reserve(membership.size());
  for (const Index cluster : membership) labels.push_back(rank[cluster]);
  return labels;
}

}  // namespace

std::vector<Index> leiden_clusters(Index points, const std::vector<Edge>& edges,
                                   const LeidenOptions& options) {
  constexpr igraph_integer_t kIterations = 3;
  constexpr double kRandomness = 0.01;
  std::vector<igraph_integer_t> ends;
  std::vector<double> weights;
  std::vector<double> strengths(points);
  for (const Edge& edge : edges) {
    strengths[edge.from] += edge.weight;
    if (edge.from > edge.to) continue;
    ends.insert(ends.end(), {edge.from, edge.to});
    weights.push_back(edge.weight);
  }
  if (weights.empty()) return std::vector<Index>(points, 0);
  // With strengths as the points' weights, this scale turns igraph's objective into modularity.
  const double resolution =
      options.resolution / std::accumulate(strengths.begin(), strengths.end(), 0.0);

  // igraph's random numbers and error handling are global, unless it was built otherwise.
  static std::mutex one_at_a_time;
  const std::scoped_lock lock(one_at_a_time);
  igraph_set_error_handler(igraph_error_handler_ignore);
  check_igraph(igraph_rng_seed(igraph_rng_default(), options.seed));

  igraph_vector_int_t ends_view;
  igraph_vector_t weights_view;
  igraph_vector_t strengths_view;
  igraph_t graph;
  check_igraph(igraph_create(&graph,
                             igraph_vector_int_view(&ends_view, ends.data(), std::ssize(ends)),
                             points, /*directed=*/false));
  const std::unique_ptr<igraph_t, decltype(&igraph_destroy)> graph_owner(&graph, igraph_destroy);
  igraph_vector_int_t membership;
  check_igraph(igraph_vector_int_init(&membership, points));
  const std::unique_ptr<igraph_vector_int_t, decltype(&igraph_vector_int_destroy)> membership_owner(
      &membership, igraph_vector_int_destroy);

  igraph_integer_t clusters = 0;
  check_igraph(igraph_community_leiden(
      &graph, igraph_vector_view(&weights_view, weights.data(), std::ssize(weights)),
      igraph_vector_view(&strengths_view, strengths.data(), points), resolution, kRandomness,
      /*start=*/false, kIterations, &membership, &clusters, nullptr));
  return numbered_by_size({membership.stor_begin, membership.end}, clusters);
}

}  // namespace adata::numeric
