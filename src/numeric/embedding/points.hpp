#pragma once

#include <span>
#include <vector>

#include "adata/shape.hpp"

namespace adata::numeric {

/// Points in a space of some dimensions, one after the other.
struct Points {
  Index count = 0;
  Index dimensions = 0;
  std::vector<float> values;

  Points() = default;
  Points(Index points, Index axes) : count(points), dimensions(axes), values(points * axes) {}

  std::span<float> operator[](Index i) {
    return std::span(values).subspan(i * dimensions, dimensions);
  }
  std::span<const float> operator[](Index i) const {
    return std::span(values).subspan(i * dimensions, dimensions);
  }
};

}  // namespace adata::numeric
