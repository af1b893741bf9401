#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "adata/bytes.hpp"

namespace adata {

/// One reversible step between a chunk's items and its stored bytes.
struct Codec {
  enum class Kind {
    Shuffle,
    Zlib,  ///< Deflate as HDF5 frames it, which its users call gzip.
    Gzip,
    Zstd,
    Blosc,
    Lzf,
    Fletcher32,
    Crc32c,
  };

  Kind kind;
  /// The item size, for Shuffle and for encoding with Blosc.
  std::size_t width = 0;
  /// For encoding with Blosc: zstd inside it, rather than LZ4.
  bool with_zstd = false;
  /// For encoding with Zlib: search for long repeats, which takes a few times as long.
  bool thorough = false;

  bool is_checksum() const { return kind == Kind::Fletcher32 || kind == Kind::Crc32c; }
  bool operator==(const Codec&) const = default;
};

/// In the order applied when writing.
using Codecs = std::vector<Codec>;

std::string_view name_of(Codec::Kind kind);

/// Groups the first byte of every item, then the second, and so on. Bytes past the last whole item
/// stay where they are.
void shuffle(ByteView items, std::size_t width, std::byte* out);
void unshuffle(ByteView planes, std::size_t width, std::byte* out);

/// The largest chunk that is decoded in one piece.
inline constexpr std::size_t kMaxWholeChunk = 2 * kGiB;

/// Any kind but Fletcher32, which is only read.
Bytes encode(const Codecs& codecs, ByteView plain);

/// Decodes chunks, reusing its buffers. One thread at a time.
class Decoder {
 public:
  /// `most_bytes` limits what a chunk of unknown size may expand to.
  explicit Decoder(std::size_t most_bytes = kMaxWholeChunk) : most_bytes_(most_bytes) {}

  /// Fills `out` exactly, or throws. Codec i is passed over if bit i of `skipped` is set.
  void decode(const Codecs& codecs, std::uint32_t skipped, ByteView stored, ByteSpan out);

  /// For chunks of unknown size. The result may view `stored`, and lasts until the next call.
  ByteView decode(const Codecs& codecs, ByteView stored, std::size_t expected_size = 0);

 private:
  ByteView undo(const Codec& codec, ByteView stored, std::size_t expected_size);

  std::size_t most_bytes_;
  Bytes result_;
  Bytes spare_;
};

}  // namespace adata
