#include "numeric/embedding/leiden.hpp"

#include <igraph.h>

#include <algorithm>
#include <mutex>
#include <numeric>

#include "adata/error.hpp"
#include "numeric/spread.hpp"

namespace adata::numeric {
namespace {

void check_igraph(igraph_error_t status) {
  if (status != IGRAPH_SUCCESS)
    throw Error(Code::Internal,
                std::string("Leiden clustering failed: ") + igraph_strerror(status));
}

/// One of igraph's objects, which a function makes in place and another destroys.
template <class T, void (*destroy)(T*)>
struct Owned {
  explicit Owned(auto make, auto... arguments) { check_igraph(make(&value, arguments...)); }
  Owned(const Owned&) = delete;
  Owned& operator=(const Owned&) = delete;
  ~Owned() { destroy(&value); }

  T value;
};

/// igraph's generator and error handler are global. Ours stand in for them while this lives.
class BorrowedIgraph {
 public:
  BorrowedIgraph() {
    if (igraph_rng_init(&generator_, &igraph_rngtype_pcg32) != IGRAPH_SUCCESS)
      throw std::bad_alloc();
    std::swap(generator_, *igraph_rng_default());
    handler_ = igraph_set_error_handler(igraph_error_handler_ignore);
  }
  ~BorrowedIgraph() {
    igraph_set_error_handler(handler_);
    std::swap(generator_, *igraph_rng_default());
    igraph_rng_destroy(&generator_);
  }

 private:
  static inline std::mutex one_at_a_time;
  std::scoped_lock<std::mutex> lock_{one_at_a_time};
  igraph_rng_t generator_{};
  igraph_error_handler_t* handler_;
};

std::vector<Index> numbered_by_size(std::span<const igraph_integer_t> membership, Index clusters) {
  std::vector<Index> sizes(clusters);
  for (const Index cluster : membership) ++sizes[cluster];
  std::vector<Index> order = first_indices(clusters);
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

  const BorrowedIgraph borrowed;
  check_igraph(igraph_rng_seed(igraph_rng_default(), options.seed));

  Owned<igraph_vector_int_t, igraph_vector_int_destroy> edge_ends(igraph_vector_int_init_array,
                                                                  ends.data(), std::ssize(ends));
  Owned<igraph_vector_t, igraph_vector_destroy> edge_weights(igraph_vector_init_array,
                                                             weights.data(), std::ssize(weights));
  Owned<igraph_vector_t, igraph_vector_destroy> point_weights(igraph_vector_init_array,
                                                              strengths.data(), points);
  Owned<igraph_t, igraph_destroy> graph(igraph_create, &edge_ends.value, points, IGRAPH_UNDIRECTED);
  Owned<igraph_vector_int_t, igraph_vector_int_destroy> membership(igraph_vector_int_init, points);

  igraph_integer_t clusters = 0;
  check_igraph(igraph_community_leiden(&graph.value, &edge_weights.value, &point_weights.value,
#if IGRAPH_VERSION_MAJOR >= 1
                                       /*vertex_in_weights=*/nullptr,
#endif
                                       resolution, kRandomness, /*start=*/false, kIterations,
                                       &membership.value, &clusters, nullptr));
  return numbered_by_size({membership.value.stor_begin, membership.value.end}, clusters);
}

}  // namespace adata::numeric
