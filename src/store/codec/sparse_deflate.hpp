#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "adata/bytes.hpp"

namespace adata {

/// Makes zlib streams of chunks that are mostly zeros, straight from their non-zero items, in time
/// that depends on those alone. Each gap becomes a zero and a match at distance 1, and the chunks
/// of one batch share a Huffman code.
class SparseDeflater {
 public:
  /// A chunk may have up to 16 MiB.
  SparseDeflater(std::size_t items_per_chunk, std::size_t item_size);

  /// Adds a chunk, given its items at ascending positions.
  void add(std::span<const std::uint16_t> positions, ByteView items);

  /// A stream for each chunk added; empty where all its bytes were zero.
  std::vector<Bytes> finish() const;

 private:
  std::uint32_t chunk_bytes_;
  std::size_t item_size_;
  /// Each non-zero byte, under its position in its chunk.
  Buffer<std::uint32_t> tokens_;
  std::vector<std::size_t> chunk_ends_;
};

}  // namespace adata
