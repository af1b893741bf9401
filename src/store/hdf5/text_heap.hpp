#pragma once

#include "adata/values.hpp"
#include "core/file.hpp"

namespace adata::hdf5 {

/// A variable-length string is stored as its length and its place in the file's global heap.
inline constexpr std::size_t kTextReferenceSize = 16;

/// The strings that such references stand for. Asking HDF5 for them takes its global lock, and
/// several times as long. The file must have 8-byte addresses and lengths, and no user block.
Values read_heap_texts(const Extent& file, ByteView references);

}  // namespace adata::hdf5
