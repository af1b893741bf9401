#include "store/codec/short_inflate.hpp"

#include <libdeflate.h>

#include <algorithm>

#include "core/simd.hpp"
#include "store/codec/decoding_table.hpp"
#include "store/codec/huffman.hpp"

// Highway compiles the kernel once per instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "store/codec/short_inflate.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace adata::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

constexpr unsigned kDistanceSymbols = 30;

/// Literals, the end of a block and lengths, and after them distances.
constexpr auto kTokens = [] {
  std::array<Token, DecodingTable::kMostSymbols + kDistanceSymbols> tokens{};
  for (std::uint16_t byte = 0; byte < 256; ++byte)
    tokens[byte] = {.is_literal = true, .base = byte};
  tokens[256] = {.ends_block = true};
  const auto count_up = [](std::span<Token> part, std::uint16_t base, unsigned per_extra_bit) {
    for (unsigned i = 0; i < part.size(); base += 1U << part[i++].bits)
      part[i] = {.bits = static_cast<std::uint8_t>(std::max(i / per_extra_bit, 1U) - 1),
                 .base = base};
  };
  count_up(std::span(tokens).subspan(257, 28), 3, 4);
  tokens[285] = {.base = 258};
  count_up(std::span(tokens).last(kDistanceSymbols), 1, 2);
  return tokens;
}();

HWY_INLINE bool read_length_code(BitReader& reader, DecodingTable& table) {
  std::array<unsigned, kLengthCodeOrder.size()> lengths{};
  for (const unsigned symbol : std::span(kLengthCodeOrder).first(reader.take(4) + 4)) {
    reader.refill();
    lengths[symbol] = reader.take(3);
  }
  for (std::size_t symbol = 0; symbol < lengths.size(); ++symbol)
    table.add({.base = static_cast<std::uint16_t>(symbol)}, lengths[symbol]);
  return table.build();
}

/// Reads the header of a final block with dynamic codes.
HWY_INLINE bool read_codes(BitReader& reader, DecodingTable& lengths, DecodingTable& distances) {
  reader.refill();
  if (reader.take(3) != kFinalDynamicBlock) return false;
  const unsigned first_distance = reader.take(5) + 257;
  const unsigned count = first_distance + reader.take(5) + 1;
  DecodingTable length_code;
  if (first_distance > DecodingTable::kMostSymbols || count - first_distance > kDistanceSymbols ||
      !read_length_code(reader, length_code))
    return false;

  unsigned i = 0;
  for (unsigned length = 0; i < count;) {
    reader.refill();
    const unsigned symbol = reader.value_of(length_code.next_token(reader));
    if (symbol > 16) {
      i += symbol == 17 ? 3 + reader.take(3) : 11 + reader.take(7);
      length = 0;
      continue;
    }
    const unsigned end = i + (symbol == 16 ? 3 + reader.take(2) : 1);
    if (end > count || (symbol == 16 && i == 0)) return false;
    if (symbol < 16) length = symbol;
    for (; i < end; ++i) {
      i < first_distance
          ? lengths.add(kTokens[i], length)
          : distances.add(kTokens[DecodingTable::kMostSymbols + i - first_distance], length);
    }
  }
  return i == count && lengths.build() && distances.build();
}

using ByteLanes = hn::CappedTag<std::uint8_t, 32>;
/// The longest match, in whole vectors.
constexpr std::size_t kLongestCopy = 288;

/// Loads all before it stores any, so that no load waits for a store of this copy.
template <std::size_t kBytes>
HWY_INLINE void copy_vectors(const std::uint8_t* from, std::uint8_t* to) {
  const ByteLanes tag;
  constexpr std::size_t kStep = hn::MaxLanes(ByteLanes());
  const auto first = hn::LoadU(tag, from);
  if constexpr (kBytes > kStep) copy_vectors<kBytes - kStep>(from + kStep, to + kStep);
  hn::StoreU(first, tag, to);
}

/// It may write up to kLongestCopy bytes: a loop of the exact length would be mispredicted.
HWY_INLINE void copy_match(std::uint8_t* to, std::size_t distance, std::size_t length) {
  constexpr std::size_t kUsualCopy = 64;
  const ByteLanes tag;
  const std::uint8_t* from = to - distance;
  if (distance >= length) {
    copy_vectors<kUsualCopy>(from, to);
    if (length > kUsualCopy)
      copy_vectors<kLongestCopy - kUsualCopy>(from + kUsualCopy, to + kUsualCopy);
  } else if (distance >= hn::Lanes(tag)) {
    for (std::size_t at = 0; at < length; at += hn::Lanes(tag))
      hn::StoreU(hn::LoadU(tag, from + at), tag, to + at);
  } else if (hn::AllFalse(tag, hn::And(hn::FirstN(tag, distance),
                                       hn::Ne(hn::LoadU(tag, from), hn::Zero(tag))))) {
    for (std::size_t at = 0; at < kLongestCopy; at += hn::Lanes(tag))
      hn::StoreU(hn::Zero(tag), tag, to + at);
  } else {
    for (std::size_t at = 0; at < length; ++at) to[at] = from[at];
  }
}

/// Inflates a block that fills `block`, which has sixteen bytes to spare.
std::optional<std::size_t> inflate_block(ByteView block, ByteSpan out) {
  BitReader reader(block);
  DecodingTable lengths;
  DecodingTable distances;
  if (!read_codes(reader, lengths, distances)) return std::nullopt;

  auto* const bytes = reinterpret_cast<std::uint8_t*>(out.data());
  for (std::size_t size = 0;;) {
    reader.refill();
    const Token token = lengths.next_token(reader);
    const unsigned value = reader.value_of(token);
    if (token.ends_block)
      return reader.position() == block.data() + block.size() ? std::optional(size) : std::nullopt;
    if (token.is_literal) {
      if (size == out.size()) return std::nullopt;
      bytes[size++] = value;
      continue;
    }
    const unsigned distance = reader.value_of(distances.next_token(reader));
    if (distance > size) return std::nullopt;
    if (size + kLongestCopy <= out.size()) {
      copy_match(bytes + size, distance, value);
    } else if (size + value <= out.size()) {
      // What has been copied repeats the source, so each step can be twice the last.
      for (std::size_t done = 0; done < value; done = 2 * done + distance)
        std::memcpy(bytes + size + done, bytes + size - distance,
                    std::min<std::size_t>(done + distance, value - done));
    } else {
      return std::nullopt;
    }
    size += value;
  }
}

}  // namespace adata::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace adata {

std::optional<std::size_t> inflate_if_short(ByteView zlib_stream, ByteSpan out) {
  // In longer streams the tables matter little, and libdeflate is as fast.
  constexpr std::size_t kLongest = 1200;
  constexpr std::size_t kFraming = 6;
  if (zlib_stream.size() <= kFraming || zlib_stream.size() > kLongest) return std::nullopt;
  const unsigned header = __builtin_bswap16(load<std::uint16_t>(zlib_stream.data()));
  const bool usual_header = header >> 8 == 0x78 && (header & 0x20) == 0 && header % 31 == 0;
  if (!usual_header) return std::nullopt;

  std::array<std::byte, kLongest + 16> padded;
  const ByteView block = zlib_stream.subspan(2, zlib_stream.size() - kFraming);
  copy_bytes(block, padded.data());
  std::fill_n(&padded[block.size()], 16, std::byte{0});
  const auto size = ADATA_DISPATCH(inflate_block)(ByteView(padded).first(block.size()), out);
  const std::uint32_t checksum = __builtin_bswap32(load<std::uint32_t>(zlib_stream.last(4).data()));
  return size && libdeflate_adler32(1, out.data(), *size) == checksum ? size : std::nullopt;
}

}  // namespace adata
#endif
