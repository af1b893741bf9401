#pragma once

#include "adata/task.hpp"
#include "core/file.hpp"
#include "store/codec/codec.hpp"

namespace adata {

/// Larger chunks are never held in memory.
inline constexpr std::uint64_t kLargestHeldChunk = 16 * kMiB;

/// Decodes one chunk of `size` bytes to scratch space, where parts of it can be read cheaply.
/// Deflate, zstd, shuffle and checksums stream in constant memory; LZF and Blosc need the whole
/// chunk.
Extent unpack_to_scratch(const Codecs& codecs, std::uint32_t skipped, Extent stored,
                         std::uint64_t size, Task& task);

}  // namespace adata
