#pragma once

#include <array>

#include "store/codec/codec.hpp"

namespace adata {

/// Deflate with a 32 KiB window, at the fastest level.
inline constexpr std::array kZlibHeader{std::byte{0x78}, std::byte{0x01}};

/// Deflates with ISA-L, framed as Zlib or Gzip, and returns the size, or 0 if `out` is too small.
///
/// Shuffled bytes are `planes` equal stretches of very different character: the low bytes of
/// indices and floats are noise, and the high ones nearly constant. Each gets its own codes, and
/// noise is stored as it is, which is several times faster both to write and to read.
std::size_t deflate_chunk(Codec::Kind framing, ByteView plain, std::size_t planes, ByteSpan out);

}  // namespace adata
