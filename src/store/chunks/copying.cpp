#include "store/chunks/copying.hpp"

namespace adata {
namespace {

Box without_last_axis(Box box) {
  box.start.pop_back();
  box.count.pop_back();
  return box;
}

}  // namespace

void copy_strided(const std::byte* from, std::size_t from_step, std::byte* to, std::size_t to_step,
                  std::size_t size, std::size_t count) {
  with_constant_width(size, [=](auto bytes) {
    for (std::size_t i = 0; i < count; ++i)
      std::memcpy(to + i * to_step, from + i * from_step, bytes);
  });
}

void copy_part(const Box& part, const Box& from_box, const std::byte* from, const Box& to_box,
               std::byte* to, std::size_t item_size) {
  if (part.count.empty()) return copy_bytes({from, item_size}, to);
  // A row at a time within one loop, since a chunk's rows may be as short as one item.
  const std::size_t row = part.count.back() * item_size;
  const std::size_t from_step = from_box.count.back() * item_size;
  const std::size_t to_step = to_box.count.back() * item_size;
  from += (part.start.back() - from_box.start.back()) * item_size;
  to += (part.start.back() - to_box.start.back()) * item_size;
  for_each_run(without_last_axis(part), without_last_axis(from_box), without_last_axis(to_box),
               [&](Index from_row, Index to_row, Index rows) {
                 const bool adjacent = row == from_step && row == to_step;
                 copy_strided(from + from_row * from_step, from_step, to + to_row * to_step,
                              to_step, adjacent ? row * rows : row, adjacent ? 1 : rows);
               });
}

}  // namespace adata
