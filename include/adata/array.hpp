#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <string>

#include "adata/values.hpp"

namespace adata {

/// Describes a dense array of any rank. It holds no values: they are read by box, as often as
/// wanted and from any thread.
class Array {
 public:
  /// The grain is clamped to the shape, and is 1 on any axis that it leaves out.
  Array(DType dtype, Shape shape, Shape grain);
  virtual ~Array() = default;

  DType dtype() const { return dtype_; }
  const Shape& shape() const { return shape_; }
  std::size_t rank() const { return shape_.size(); }

  /// The length of the first axis; 1 for a scalar.
  Index length() const { return shape_.empty() ? 1 : shape_[0]; }

  /// The natural block. Reading part of one costs about as much as reading all of it.
  const Shape& grain() const { return grain_; }

  /// About how many bytes one value takes in memory. For text, the first call reads a sample.
  std::size_t item_bytes() const;

  /// Row-major values of a box that lies within the shape.
  Values read(const Box& box) const;

  /// The same for numbers, into `out`, which has just their size and their alignment.
  void read_into(const Box& box, ByteSpan out) const;

  /// The one value that large parts of the array have, which a store need not write; empty if there
  /// is none.
  virtual Values background() const { return {}; }

  /// Whether the box is known, without reading, to hold only that value.
  virtual bool is_background(const Box& /*box*/) const { return false; }

  Values read_rows(Range rows) const { return read(rows_of(shape_, rows)); }
  Values read_all() const { return read(whole(shape_)); }

 private:
  /// `read`, for a box that has been checked.
  virtual Values values_in(const Box& box) const = 0;
  /// The same for `read_into`. Override it where that spares a copy.
  virtual void write_values_in(const Box& box, ByteSpan out) const;

  void check(const Box& box) const;

  DType dtype_;
  Shape shape_;
  Shape grain_;
  mutable std::atomic<std::size_t> text_bytes_ = 0;
};

using ArrayPtr = std::shared_ptr<const Array>;

/// Visits boxes of a megabyte or so that cover an array, made of whole grains of its own and, as
/// far as their size allows, of `other_grain`.
void for_each_box(const Array& array, const Shape& other_grain,
                  const std::function<void(const Box&)>& visit);

/// Reads an array once, on this thread, in modest blocks of whole rows.
void for_each_block(const Array& array, const std::function<void(Range, Values)>& visit);

}  // namespace adata
