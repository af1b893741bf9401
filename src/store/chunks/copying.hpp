#pragma once

#include "adata/bytes.hpp"
#include "adata/shape.hpp"

namespace adata {

/// Copies `count` runs of `size` bytes, which start `from_step` and `to_step` bytes apart.
void copy_strided(const std::byte* from, std::size_t from_step, std::byte* to, std::size_t to_step,
                  std::size_t size, std::size_t count);

/// Copies the items of `part` between two row-major boxes that contain it.
void copy_part(const Box& part, const Box& from_box, const std::byte* from, const Box& to_box,
               std::byte* to, std::size_t item_size);

}  // namespace adata
