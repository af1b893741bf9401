#pragma once

#include "store/chunks/chunked_items.hpp"
#include "store/item_type.hpp"

namespace adata {

/// Each field of an array of compound items as an array of its own.
///
/// Compounds are stored by row and wanted by column. The first read of any field goes through the
/// compound once, a block of rows at a time, and lays every field out in scratch space.
std::vector<std::shared_ptr<const ChunkedItems>> split_fields(
    const std::shared_ptr<const ChunkedItems>& compound, const std::vector<FieldType>& fields,
    Task& task);

/// Copies `count` runs of `size` bytes, which start `from_step` and `to_step` bytes apart.
void copy_strided(const std::byte* from, std::size_t from_step, std::byte* to, std::size_t to_step,
                  std::size_t size, std::size_t count);

}  // namespace adata
