#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "adata/bytes.hpp"

// Reading the Huffman codes of deflate (RFC 1951). It is all inline, so that it is compiled for the
// instruction set of its caller.
namespace adata {

/// What a code stands for, and how many bits it takes.
struct Token {
  /// The code, and the extra bits that are added to `base`.
  std::uint8_t bits;
  std::uint8_t code_bits : 4;
  bool is_literal : 1;
  bool ends_block : 1;
  std::uint16_t base;
};

/// Reads a buffer that has sixteen bytes to spare, and beyond its end gives bits of no meaning.
class BitReader {
 public:
  explicit BitReader(ByteView bytes)
      : next_(bytes.data()), last_(bytes.data() + bytes.size() + 8) {}

  /// After this, 56 bits can be taken.
  void refill() {
    bits_ |= load<std::uint64_t>(next_) << count_;
    next_ = std::min(next_ + (63 - count_) / 8, last_);
    count_ |= 56;
  }

  std::uint64_t peek() const { return bits_; }

  unsigned take(unsigned count) {
    const auto taken = static_cast<unsigned>(bits_ & ((std::uint64_t{1} << count) - 1));
    bits_ >>= count;
    count_ -= count;
    return taken;
  }

  unsigned value_of(Token token) { return token.base + (take(token.bits) >> token.code_bits); }

  /// The first byte of which no bit has been taken.
  const std::byte* position() const { return next_ - count_ / 8; }

 private:
  const std::byte* next_;
  const std::byte* last_;
  std::uint64_t bits_ = 0;
  unsigned count_ = 0;
};

/// Finds a token in one look-up, in a table that is only as large as its longest code needs.
class DecodingTable {
 public:
  static constexpr unsigned kLongestCode = 11;
  static constexpr unsigned kMostSymbols = 286;

  /// Symbols are added in ascending order. A length of 0 means that the symbol is not used.
  void add(Token token, unsigned length) {
    token.bits += length;
    token.code_bits = length;
    used_[used_count_] = token;
    used_count_ += length != 0 ? 1 : 0;
    ++counts_[length];
  }

  /// False unless the codes are complete, and none is longer than kLongestCode.
  bool build() {
    std::array<unsigned, kLongestCode + 2> next{};
    unsigned room = 0;
    for (unsigned length = 1; length <= kLongestCode; ++length) {
      next[length + 1] = next[length] + counts_[length];
      room += counts_[length] << (kLongestCode - length);
    }
    if (next.back() != used_count_ || room != 1U << kLongestCode) return false;
    std::array<Token, kMostSymbols> by_length;
    for (const Token token : std::span(used_).first(used_count_))
      by_length[next[token.code_bits]++] = token;

    // The table for codes one bit longer starts as two copies of the table so far.
    constexpr unsigned kStep = 16;
    unsigned code = 0;
    unsigned size = 1;
    for (unsigned length = 1, i = 0; i < used_count_; ++length, size *= 2) {
      for (unsigned at = 0; at < size; at += kStep)
        std::memmove(&table_[size + at], &table_[at], kStep * sizeof(Token));
      for (; i < next[length]; ++i, code += 1U << (kLongestCode - length))
        table_[kReversed[code]] = by_length[i];
    }
    mask_ = size - 1;
    return true;
  }

  Token next_token(const BitReader& reader) const { return table_[reader.peek() & mask_]; }

 private:
  /// Deflate packs a code starting from its highest bit.
  static constexpr auto kReversed = [] {
    std::array<std::uint16_t, 1 << kLongestCode> reversed{};
    for (unsigned code = 1; code < reversed.size(); ++code)
      reversed[code] = reversed[code / 2] / 2 | (code % 2) << (kLongestCode - 1);
    return reversed;
  }();

  std::array<Token, 1 << kLongestCode> table_;
  std::array<Token, kMostSymbols + 1> used_;
  std::array<unsigned, 16> counts_{};
  unsigned used_count_ = 0;
  std::uint64_t mask_ = 0;
};

}  // namespace adata
