#pragma once

#include "store/chunks/chunked_items.hpp"
#include "store/hdf5/library.hpp"

namespace adata::hdf5 {

/// A chunk as it is stored, through the library, whatever its index. The Lock must be held.
std::optional<StoredChunk> read_stored_chunk(hid_t dataset, const Shape& origin);

}  // namespace adata::hdf5
