#include "numeric/embedding/neighbours.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace adata::numeric {

NeighbourSearch::NeighbourSearch(const Points& points)
    : by_dimension_(points.dimensions, points.count) {
  for (Index i = 0; i < points.count; ++i) {
    for (Index axis = 0; axis < points.dimensions; ++axis) by_dimension_[axis][i] = points[i][axis];
  }
}

std::vector<Neighbour> NeighbourSearch::nearest(std::span<const float> query, Index count,
                                                Index excluded) const {
  constexpr Index kBatch = 256;
  const Index points = by_dimension_.dimensions;
  std::vector<Neighbour> best;
  float bound = count > 0 ? INFINITY : 0;
  for (Index first = 0; first < points; first += kBatch) {
    const Index size = std::min(kBatch, points - first);
    std::array<float, kBatch> squares{};
    for (Index axis = 0; axis < by_dimension_.count; ++axis) {
      const float* coordinates = &by_dimension_[axis][first];
      const float own = query[axis];
      for (Index i = 0; i < size; ++i)
        squares[i] += (coordinates[i] - own) * (coordinates[i] - own);
    }
    for (Index i = 0; i < size; ++i) {
      if (squares[i] >= bound || first + i == excluded) continue;
      const auto place = std::ranges::upper_bound(best, squares[i], {}, &Neighbour::distance);
      best.insert(place, {squares[i], static_cast<std::int32_t>(first + i)});
      if (std::ssize(best) > count) best.pop_back();
      if (std::ssize(best) == count) bound = best.back().distance;
    }
  }
  for (Neighbour& neighbour : best) neighbour.distance = std::sqrt(neighbour.distance);
  return best;
}

}  // namespace adata::numeric
