#include "adata/shape.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>

#include "adata/error.hpp"

namespace adata {

Index volume(const Shape& shape) {
  return std::accumulate(shape.begin(), shape.end(), Index{1}, std::multiplies<>());
}

void check_shape(const Shape& shape) {
  constexpr std::size_t kMaxRank = 32;
  constexpr double kMaxItems = 0x1p44;
  double items = 1;
  for (const Index length : shape) {
    if (length < 0) throw damaged(fmt::format("has the impossible shape {}", describe(shape)));
    items *= static_cast<double>(std::max<Index>(length, 1));
  }
  if (shape.size() > kMaxRank || items > kMaxItems) {
    throw Error(
        Code::Limit,
        fmt::format("the shape {} is past the limit of 32 axes and 2^44 values", describe(shape)),
        "Split the data, or check that the file is not damaged");
  }
}

std::string describe(const Shape& shape) {
  return shape.empty() ? "scalar" : fmt::format("{}", fmt::join(shape, " x "));
}

Box whole(const Shape& shape) { return {Shape(shape.size(), 0), shape}; }

Box rows_of(const Shape& shape, Range rows) {
  Box box = whole(shape);
  if (!shape.empty()) {
    box.start[0] = rows.begin;
    box.count[0] = rows.size();
  }
  return box;
}

Box intersect(const Box& a, const Box& b) {
  Box overlap = a;
  for (std::size_t axis = 0; axis < a.start.size(); ++axis) {
    overlap.start[axis] = std::max(a.start[axis], b.start[axis]);
    const Index end = std::min(a.along(axis).end, b.along(axis).end);
    overlap.count[axis] = std::max<Index>(end - overlap.start[axis], 0);
  }
  return overlap;
}

Shape position_in(const Box& box, Index offset) {
  Shape position = box.start;
  for (std::size_t axis = position.size(); axis-- > 0; offset /= box.count[axis]) {
    position[axis] += offset % box.count[axis];
  }
  return position;
}

Shape grown_towards(Shape block, const Shape& goal, Index most_items) {
  for (std::size_t axis = block.size(); axis-- > 0;) {
    const Index affordable = most_items / volume(block);
    block[axis] *= std::max<Index>(std::min(ceil_div(goal[axis], block[axis]), affordable), 1);
  }
  return block;
}

void for_each_cell(const Box& region, const Shape& cell,
                   const std::function<void(const Box&)>& visit) {
  if (volume(region.count) == 0) return;
  const auto first_along = [&](std::size_t axis) {
    return region.start[axis] / cell[axis] * cell[axis];
  };
  Box current{region.start, cell};
  for (std::size_t axis = 0; axis < cell.size(); ++axis) current.start[axis] = first_along(axis);

  while (true) {
    visit(current);
    std::size_t axis = cell.size();
    while (true) {
      if (axis-- == 0) return;
      current.start[axis] += cell[axis];
      if (current.start[axis] < region.along(axis).end) break;
      current.start[axis] = first_along(axis);
    }
  }
}

void for_each_run(const Box& part, const Box& from, const Box& to,
                  const std::function<void(Index, Index, Index)>& visit) {
  if (volume(part.count) == 0) return;

  // A run takes the last axis, and grows outwards while the axes it has taken are whole.
  std::size_t outer_axes = part.count.size();
  Index length = 1;
  while (outer_axes > 0) {
    const Index count = part.count[--outer_axes];
    length *= count;
    if (count != from.count[outer_axes] || count != to.count[outer_axes]) break;
  }

  const auto walk = [&](auto& self, std::size_t axis, Index from_at, Index to_at) -> void {
    if (axis == part.count.size()) return visit(from_at, to_at, length);
    from_at = from_at * from.count[axis] + part.start[axis] - from.start[axis];
    to_at = to_at * to.count[axis] + part.start[axis] - to.start[axis];
    const Index steps = axis < outer_axes ? part.count[axis] : 1;
    for (Index step = 0; step < steps; ++step) self(self, axis + 1, from_at + step, to_at + step);
  };
  walk(walk, 0, 0, 0);
}

}  // namespace adata
