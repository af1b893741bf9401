#pragma once

#include "adata/bytes.hpp"

namespace adata {

/// Groups the first byte of every item, then the second, and so on. Bytes past the last whole item
/// stay where they are.
void shuffle(ByteView items, std::size_t width, std::byte* out);
void unshuffle(ByteView planes, std::size_t width, std::byte* out);

}  // namespace adata
