#include "numeric/embedding/umap.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <numeric>

#include "numeric/embedding/fuzzy_graph.hpp"
#include "numeric/random.hpp"

namespace adata::numeric {
namespace {

/// The two gradients as tables over the leading bits of the squared distance. They are within 1% of
/// the formulas, whose powers would take most of the time.
class Gradients {
 public:
  Gradients() {
    // The curve 1 / (1 + a d^2b) that best fits a minimum distance of 0.1.
    constexpr double kA = 1.576943;
    constexpr double kB = 0.895061;
    for (std::uint32_t i = 0; i < kSize; ++i) {
      const double square = std::bit_cast<float>((kFirst + i) << 16 | 0x8000);
      const double power = kA * std::pow(square, kB);
      attraction_[i] = static_cast<float>(-2 * kB * power / square / (1 + power));
      repulsion_[i] = static_cast<float>(2 * kB / (0.001 + square) / (1 + power));
    }
  }

  float attraction(float square) const { return attraction_[slot_of(square)]; }
  float repulsion(float square) const { return repulsion_[slot_of(square)]; }

 private:
  static constexpr std::uint32_t kFirst = std::bit_cast<std::uint32_t>(0x1p-16F) >> 16;
  static constexpr std::uint32_t kSize = 32 << 7;

  static std::uint32_t slot_of(float square) {
    return std::clamp(std::bit_cast<std::uint32_t>(square) >> 16, kFirst, kFirst + kSize - 1) -
           kFirst;
  }

  std::array<float, kSize> attraction_{};
  std::array<float, kSize> repulsion_{};
};

/// Spread over 0 to 10, with a little noise so that equal points can part.
Points starting_layout(const Points& points, Random& random) {
  constexpr std::uint32_t kNoiseSteps = 1000;
  Points layout(points.count, 2);
  for (Index axis = 0; axis < 2; ++axis) {
    const auto coordinate = [&](Index i) {
      return axis < points.dimensions ? points[i][axis] : 0.0F;
    };
    float low = INFINITY;
    float high = -INFINITY;
    for (Index i = 0; i < points.count; ++i)
      std::tie(low, high) = std::pair(std::min(low, coordinate(i)), std::max(high, coordinate(i)));
    for (Index i = 0; i < points.count; ++i) {
      layout[i][axis] = (high > low ? 10 * (coordinate(i) - low) / (high - low) : 0) +
                        1e-6F * static_cast<float>(random.below(kNoiseSteps));
    }
  }
  return layout;
}

/// Pulls the ends of an edge together, and pushes its start away from five points picked at random.
void sample_edge(const Edge& edge, float rate, const Gradients& gradients, Random& random,
                 Points& layout) {
  constexpr int kNegativeSamples = 5;
  const auto clipped = [](float force) { return std::min(std::max(force, -4.0F), 4.0F); };
  float* const all = layout.values.data();
  float* const from = all + 2 * Index{edge.from};
  float* const to = all + 2 * Index{edge.to};

  const float dx = from[0] - to[0];
  const float dy = from[1] - to[1];
  const float pull = gradients.attraction(dx * dx + dy * dy);
  const float step_x = rate * clipped(pull * dx);
  const float step_y = rate * clipped(pull * dy);
  to[0] -= step_x;
  to[1] -= step_y;
  const float x = from[0] += step_x;
  const float y = from[1] += step_y;

  // All five are measured from one position, so that they do not wait for each other.
  float push_x = 0;
  float push_y = 0;
  for (int i = 0; i < kNegativeSamples; ++i) {
    const float* other = all + 2 * Index{random.below(layout.count)};
    const float away_x = x - other[0];
    const float away_y = y - other[1];
    const float push = gradients.repulsion(away_x * away_x + away_y * away_y);
    push_x += clipped(push * away_x);
    push_y += clipped(push * away_y);
  }
  from[0] = x + rate * push_x;
  from[1] = y + rate * push_y;
}

}  // namespace

Umap::Umap(const Points& points, const UmapOptions& options)
    : neighbours_(options.neighbours), search_(points) {
  static const Gradients gradients;
  Random random(options.seed);
  layout_ = starting_layout(points, random);

  // An edge is sampled each time that its weights add up to another 1.
  const std::vector<Edge> edges = fuzzy_graph(points, neighbours_);
  std::vector<float> credit(edges.size(), 0);
  std::vector<std::uint32_t> due(edges.size());
  for (int epoch = 0; epoch < options.epochs; ++epoch) {
    std::size_t count = 0;
    for (std::uint32_t i = 0; i < edges.size(); ++i) {
      credit[i] += edges[i].weight;
      const auto whole = static_cast<int>(credit[i]);
      credit[i] -= static_cast<float>(whole);
      due[count] = i;
      count += whole > 0 ? 1 : 0;
    }
    const float rate = 1 - static_cast<float>(epoch) / static_cast<float>(options.epochs);
    for (std::size_t i = 0; i < count; ++i)
      sample_edge(edges[due[i]], rate, gradients, random, layout_);
  }
}

Points Umap::place(const Points& points) const {
  Points placed(points.count, 2);
  for (Index i = 0; i < points.count; ++i) {
    const std::vector<Neighbour> found = search_.nearest(points[i], neighbours_, -1);
    const std::vector<float> weights = membership_weights(found);
    const float total = std::accumulate(weights.begin(), weights.end(), 0.0F);
    for (std::size_t k = 0; k < found.size(); ++k) {
      for (Index axis = 0; axis < 2; ++axis)
        placed[i][axis] += weights[k] / total * layout_[found[k].point][axis];
    }
  }
  return placed;
}

}  // namespace adata::numeric
