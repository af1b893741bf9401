#pragma once

#include "store/chunks/chunked_items.hpp"
#include "store/node.hpp"

// The vlen-utf8 codec: a count, then each string's length and bytes, with 32-bit numbers.
namespace adata::zarr {

/// Text whose chunks have the given layout, of which the item size and fill are not used.
ArrayPtr text_array(const ChunkLayout& layout, ChunkLocator locate, std::string fill,
                    const Origin& origin, Task& task);

Bytes pack_text(const std::vector<std::string>& strings);

}  // namespace adata::zarr
