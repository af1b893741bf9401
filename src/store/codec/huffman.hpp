#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "adata/bytes.hpp"

// The bit-level parts of deflate (RFC 1951).
namespace adata {

/// The first three bits of such a block.
inline constexpr unsigned kFinalDynamicBlock = 0b101;

/// The order in which a header gives the code for the lengths of the other codes.
inline constexpr std::array<unsigned, 19> kLengthCodeOrder{16, 17, 18, 0, 8,  7, 9,  6, 10, 5,
                                                           11, 4,  12, 3, 13, 2, 14, 1, 15};

/// The first bit is in the lowest place.
struct Bits {
  static constexpr unsigned kMost = 56;

  std::uint64_t value = 0;
  unsigned count = 0;

  Bits then(Bits next) const { return {value | next.value << count, count + next.count}; }
};

/// Writes to a buffer that has eight bytes to spare.
class BitWriter {
 public:
  explicit BitWriter(std::byte* out) : out_(out) {}

  void put(Bits bits) {
    held_ = held_.then(bits);
    std::memcpy(out_, &held_.value, sizeof held_.value);
    const unsigned whole_bytes = held_.count / 8;
    out_ += whole_bytes;
    held_ = {held_.value >> (8 * whole_bytes), held_.count % 8};
  }

  /// Pads to a whole byte, and returns the end of the output.
  std::byte* finish() const { return out_ + (held_.count > 0 ? 1 : 0); }

 private:
  std::byte* out_;
  Bits held_;
};

/// A complete canonical code for symbols with these counts. Unused symbols get no bits.
std::vector<Bits> huffman_code(std::vector<std::uint64_t> counts, unsigned longest);

/// The start of a final block that has this code for literals and lengths, and in which distance 1
/// is the single bit 0.
std::vector<Bits> dynamic_block_header(std::span<const Bits> literals_and_lengths);

}  // namespace adata
