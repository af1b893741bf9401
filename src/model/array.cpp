#include "adata/array.hpp"

#include <algorithm>
#include <bit>

#include "adata/error.hpp"

namespace adata {

Array::Array(DType dtype, Shape shape, Shape grain)
    : dtype_(dtype), shape_(std::move(shape)), grain_(std::move(grain)) {
  grain_.resize(shape_.size(), 1);
  for (std::size_t axis = 0; axis < rank(); ++axis) {
    grain_[axis] = std::clamp<Index>(grain_[axis], 1, std::max<Index>(shape_[axis], 1));
  }
}

std::size_t Array::item_bytes() const {
  constexpr Index kSampleRows = 16;
  const std::size_t usual = size_of(dtype_);
  if (dtype_ != DType::String || length() <= 4 * kSampleRows) return usual;
  if (text_bytes_ > 0) return text_bytes_;
  std::size_t bytes = 0;
  std::size_t count = 0;
  for (const Index first : {Index{0}, length() / 2, length() - kSampleRows}) {
    Box corner = intersect(whole(shape_), whole(Shape(rank(), kSampleRows)));
    corner.start[0] = first;
    const Values sample = read(corner);
    for (const std::string& text : sample.strings()) bytes += text.size();
    count += sample.size();
  }
  const std::size_t mean = bytes / std::max<std::size_t>(count, 1);
  return text_bytes_ = mean < 2 * usual ? usual : std::bit_ceil(mean);
}

void Array::check(const Box& box) const {
  bool inside = box.start.size() == rank() && box.count.size() == rank();
  for (std::size_t axis = 0; inside && axis < rank(); ++axis)
    inside = box.start[axis] >= 0 && box.count[axis] >= 0 && box.along(axis).end <= shape_[axis];
  require(inside, "a box within the array's shape");
}

Values Array::read(const Box& box) const {
  check(box);
  return values_in(box);
}

void Array::read_into(const Box& box, ByteSpan out) const {
  check(box);
  require(dtype_ != DType::String && out.size() == volume(box.count) * size_of(dtype_),
          "room for just the numbers of a box");
  write_values_in(box, out);
}

void Array::write_values_in(const Box& box, ByteSpan out) const {
  copy_bytes(values_in(box).bytes(), out.data());
}

void for_each_box(const Array& array, const Shape& other_grain,
                  const std::function<void(const Box&)>& visit) {
  const auto items_in = [&](std::size_t bytes) {
    return static_cast<Index>(bytes / array.item_bytes());
  };
  // A list may be made of text, which takes far longer than its size suggests.
  constexpr Index kMostOfAList = Index{1} << 16;
  const Index usual_items =
      array.rank() == 1 ? std::min(items_in(kMiB), kMostOfAList) : items_in(kMiB);
  const Shape both_grains = grown_towards(array.grain(), other_grain, items_in(4 * kMiB));
  const Box all = whole(array.shape());
  for_each_cell(all, grown_towards(both_grains, array.shape(), usual_items),
                [&](const Box& cell) { visit(intersect(cell, all)); });
}

void for_each_block(const Array& array, const std::function<void(Range, Values)>& visit) {
  constexpr std::size_t kBlockBytes = 4 * kMiB;
  if (volume(array.shape()) == 0) return;
  const Index row_items = volume(array.shape()) / array.length();
  Index rows = std::max<Index>(static_cast<Index>(kBlockBytes / array.item_bytes()) / row_items, 1);
  if (array.rank() > 0 && rows > array.grain()[0]) rows -= rows % array.grain()[0];

  for (Index begin = 0; begin < array.length(); begin += rows) {
    const Range range{begin, std::min(begin + rows, array.length())};
    visit(range, array.read_rows(range));
  }
}

}  // namespace adata
