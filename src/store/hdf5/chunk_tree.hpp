#pragma once

#include "core/file.hpp"
#include "store/chunks/chunked_items.hpp"

namespace adata::hdf5 {

/// Where a chunked dataset's version 1 B-tree begins; nothing if it has another kind of index.
std::optional<std::uint64_t> tree_root(const Extent& file, std::uint64_t header_address);

/// Finds the chunks of the dataset with this object header by reading its version 1 B-tree, the
/// index that HDF5 writes unless asked for its 1.10 format. Empty if it has another kind of index.
///
/// A loom has a chunk for every 400 bytes or so. Asking HDF5 for each takes its global lock and a
/// fifth of the whole conversion; this takes neither. The file must have 8-byte addresses and
/// lengths, and be given without its user block.
ChunkLocator locator_from_tree(const Extent& file, std::uint64_t header_address, const Shape& shape,
                               const Shape& chunk);

}  // namespace adata::hdf5
