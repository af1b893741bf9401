#pragma once

#include "store/chunks/chunked_items.hpp"
#include "store/hdf5/open_file.hpp"
#include "store/node.hpp"

namespace adata::hdf5 {

/// Nothing for a null dataspace.
std::optional<Shape> shape_of_space(hid_t space);

/// A chunk as it is stored, through the library, whatever its index. The Lock must be held.
std::optional<StoredChunk> read_stored_chunk(hid_t dataset, const Shape& origin);

/// Describes a dataset, choosing the fastest way that reads it correctly: our own chunk decoding
/// where the type and filters allow, else H5Dread. The caller holds the Lock.
Stored dataset_content(const std::shared_ptr<const OpenFile>& file, const std::string& address,
                       hid_t dataset, const Origin& origin);

}  // namespace adata::hdf5
