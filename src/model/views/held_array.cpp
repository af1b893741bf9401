#include <algorithm>

#include "adata/held.hpp"

namespace adata {

HeldArray::HeldArray(Values values, Shape shape) : Array(values.dtype(), std::move(shape), {}) {
  require(values.size() == volume(this->shape()), "as many values as the shape has");
  const auto held = std::make_shared<const Values>(std::move(values));
  owner_ = held;
  numbers_ = held->bytes();
  strings_ = held->strings();
}

HeldArray::HeldArray(DType dtype, Shape shape, ByteView numbers, std::shared_ptr<const void> owner)
    : Array(dtype, std::move(shape), {}), owner_(std::move(owner)), numbers_(numbers) {
  require(dtype != DType::String && numbers.size() == volume(this->shape()) * size_of(dtype),
          "as many numbers as the shape has");
}

Values HeldArray::values_in(const Box& box) const {
  Values part(dtype(), volume(box.count));
  if (dtype() != DType::String) {
    write_values_in(box, part.bytes());
    return part;
  }
  for_each_run(box, whole(shape()), box, [&](Index from, Index to, Index length) {
    std::ranges::copy(strings_.subspan(from, length), part.strings().begin() + to);
  });
  return part;
}

void HeldArray::write_values_in(const Box& box, ByteSpan out) const {
  const std::size_t width = size_of(dtype());
  for_each_run(box, whole(shape()), box, [&](Index from, Index to, Index length) {
    copy_bytes(numbers_.subspan(from * width, length * width), &out[to * width]);
  });
}

}  // namespace adata
