#include <algorithm>
#include <numeric>
#include <set>

#include "../support.hpp"
#include "numeric/embedding/leiden.hpp"
#include "numeric/embedding/pca.hpp"
#include "numeric/embedding/umap.hpp"

namespace adata::test {
namespace {

using numeric::Points;

double dot(std::span<const float> a, std::span<const float> b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

double distance_between(std::span<const float> a, std::span<const float> b) {
  return std::sqrt(std::max(0.0, dot(a, a) + dot(b, b) - 2 * dot(a, b)));
}

/// Point i lies about the centre i % groups, and the centres are 20 spreads from the origin.
Points planted(Index count, Index dimensions, Index groups, unsigned seed) {
  std::mt19937 random(seed);
  std::normal_distribution<float> noise;
  Points points(count, dimensions);
  for (float& value : points.values) value = noise(random);
  for (Index i = 0; i < count; ++i) points[i][i % groups] += 20;
  return points;
}

RC_GTEST_PROP(Pca, AxesAreOrthonormalAndScoresUncorrelatedByFallingVariance, (unsigned seed)) {
  const Index dimensions = pick(2, 40);
  const Points points = planted(pick(dimensions + 2, 80), dimensions, pick(1, 2), seed);
  const Index components = pick(1, dimensions);
  const numeric::Pca pca = numeric::fit_pca(points, components);
  const Points scores = pca.project(points);
  const auto product = [&](Index a, Index b) {
    double sum = 0;
    for (Index i = 0; i < scores.count; ++i) sum += scores[i][a] * scores[i][b];
    return sum;
  };
  const double slack = 1e-3 * product(0, 0);
  for (Index a = 0; a < components; ++a) {
    RC_ASSERT(std::abs(dot(pca.axes[a], pca.axes[a]) - 1) < 1e-3);
    for (Index b = 0; b < a; ++b) {
      RC_ASSERT(std::abs(dot(pca.axes[a], pca.axes[b])) < 1e-3);
      RC_ASSERT(std::abs(product(a, b)) < slack && product(a, a) < product(b, b) + slack);
    }
  }
  // No coordinate varies more than the first component.
  double squares = 0;
  for (Index i = 0; i < points.count; ++i) squares += std::pow(points[i][0] - pca.centre[0], 2);
  RC_ASSERT(squares < product(0, 0) + slack);
}

TEST(Pca, GivesIdenticalPointsScoresOfZero) {
  for (const Index dimensions : {3, 300}) {
    Points points(50, dimensions);
    std::ranges::fill(points.values, 7.0F);
    EXPECT_THAT(numeric::fit_pca(points, 5).project(points).values, testing::Each(0.0F));
  }
}

RC_GTEST_PROP(Neighbours, AreThoseThatSortingFinds, ()) {
  // Small whole coordinates give exact distances, and many ties.
  Points points(pick(1, 70), pick(1, 5));
  points.values =
      to_vector<float>(pick_values(DType::Float32, std::ssize(points.values), pick(0, 100)));
  const Index query = pick(0, points.count - 1);
  const Index excluded = pick(0, 1) == 0 ? query : -1;
  std::vector<Index> expected(points.count);
  std::iota(expected.begin(), expected.end(), 0);
  std::erase(expected, excluded);
  std::ranges::stable_sort(expected, {},
                           [&](Index i) { return distance_between(points[i], points[query]); });
  expected.resize(pick(0, std::ssize(expected)));

  std::vector<Index> found;
  for (const numeric::Neighbour one :
       numeric::NeighbourSearch(points).nearest(points[query], std::ssize(expected), excluded)) {
    found.push_back(one.point);
    RC_ASSERT(std::abs(one.distance - distance_between(points[one.point], points[query])) < 1e-3);
  }
  RC_ASSERT(found == expected);
}

RC_GTEST_PROP(Umap, KeepsPlantedGroupsApartAndRepeatsItself, (unsigned seed)) {
  const Index groups = pick(2, 3);
  const Points points = planted(20 * groups, 4, groups, seed);
  const numeric::UmapOptions options{.neighbours = 8, .epochs = 60, .seed = seed};
  const numeric::Umap umap(points, options);
  RC_ASSERT(umap.layout().values == numeric::Umap(points, options).layout().values);

  const numeric::NeighbourSearch search(umap.layout());
  const Points placed = umap.place(planted(groups, 4, groups, seed + 1));
  for (Index i = 0; i < groups; ++i)
    RC_ASSERT(search.nearest(placed[i], 1, -1)[0].point % groups == i);
  for (Index i = 0; i < points.count; ++i)
    RC_ASSERT(search.nearest(umap.layout()[i], 1, i)[0].point % groups == i % groups);
}

RC_GTEST_PROP(Leiden, FindsPlantedGroupsAndSplitsNoSingleCloud, (unsigned seed)) {
  const Index groups = pick(1, 4);
  const Points points = planted(25 * groups, 8, groups, seed);
  const auto clusters =
      numeric::leiden_clusters(points.count, numeric::fuzzy_graph(points, 15), {.seed = seed});
  RC_ASSERT(std::ssize(std::set(clusters.begin(), clusters.end())) == groups);
  for (Index i = 0; i < points.count; ++i) RC_ASSERT(clusters[i] == clusters[i % groups]);
}

TEST(Leiden, NumbersClustersBySizeAndLeavesLonePointsAlone) {
  const std::vector<numeric::Edge> edges{{1, 2, 1}, {2, 1, 1}, {2, 3, 1}, {3, 2, 1}};
  EXPECT_THAT(numeric::leiden_clusters(4, edges, {}), testing::ElementsAre(1, 0, 0, 0));
}

}  // namespace
}  // namespace adata::test
