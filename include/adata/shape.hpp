#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace adata {

using Index = std::int64_t;

/// Lengths, or a position, along each axis. A scalar's shape is empty.
using Shape = std::vector<Index>;

/// The half-open interval [begin, end).
struct Range {
  Index begin = 0;
  Index end = 0;

  Index size() const { return end - begin; }
  bool empty() const { return end <= begin; }
};

/// A rectangular part of an array.
struct Box {
  Shape start;
  Shape count;

  Range along(std::size_t axis) const { return {start[axis], start[axis] + count[axis]}; }
  bool operator==(const Box&) const = default;
};

constexpr Index ceil_div(Index a, Index b) { return (a + b - 1) / b; }
constexpr Index round_up(Index a, Index step) { return ceil_div(a, step) * step; }

/// The number of items. Shapes from files must pass `check_shape` first.
Index volume(const Shape& shape);

/// Refuses negative lengths, and sizes past the stated limits.
void check_shape(const Shape& shape);

/// "3 x 4", or "scalar".
std::string describe(const Shape& shape);

Box whole(const Shape& shape);

/// The given part of the first axis, and all of the others.
Box rows_of(const Shape& shape, Range rows);

Box intersect(const Box& a, const Box& b);

/// The position of the row-major item `offset` of a box.
Shape position_in(const Box& box, Index offset);

/// Multiplies a block, along the last axes first, until it covers `goal` or would exceed
/// `most_items`.
Shape grown_towards(Shape block, const Shape& goal, Index most_items);

/// Visits, in row-major order, every cell of a regular grid that overlaps `region`. Cells are not
/// clipped.
void for_each_cell(const Box& region, const Shape& cell,
                   const std::function<void(const Box&)>& visit);

/// Visits the runs of `part` that are contiguous in both of two row-major boxes that contain it.
/// Positions and the length count items.
void for_each_run(const Box& part, const Box& from, const Box& to,
                  const std::function<void(Index from_at, Index to_at, Index length)>& visit);

}  // namespace adata
