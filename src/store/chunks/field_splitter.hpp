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

}  // namespace adata
