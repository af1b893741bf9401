#pragma once

#include "adata/base/context.hpp"
#include "adata/store/codec.hpp"

namespace adata {

/// Decodes one chunk of `size` bytes to scratch space, where parts of it can be read cheaply.
/// Deflate, zstd, shuffle and checksums stream in constant memory; LZF and Blosc need the whole
/// chunk.
Extent unpack_to_scratch(const Codecs& codecs, std::uint32_t skipped, Extent stored,
                         std::uint64_t size, Context& context);

}  // namespace adata
