#include "store/codec/sparse_deflate.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include "store/codec/compressors.hpp"
#include "store/codec/huffman.hpp"

namespace adata {
namespace {

constexpr unsigned kEndOfBlock = 256;
constexpr unsigned kLongestMatchSymbol = 285;
constexpr unsigned kShortestMatch = 3;
constexpr unsigned kLongestMatch = 258;
/// So that three zeros and a symbol can be put at once.
constexpr unsigned kLongestCode = Bits::kMost / 4;

using Tokens = std::span<const std::uint32_t>;

constexpr std::uint32_t position_of(std::uint32_t token) { return token >> 8; }
constexpr std::uint32_t byte_of(std::uint32_t token) { return token & 0xff; }

/// Calls `emit(symbol, bits after it)` for the symbols that spell up to 258 zeros.
template <class Emit>
void spell_zeros(unsigned zeros, Emit emit) {
  if (zeros <= kShortestMatch) {
    for (unsigned i = 0; i < zeros; ++i) emit(0, Bits{});
    return;
  }
  emit(0, Bits{});
  const unsigned above_shortest = zeros - 1 - kShortestMatch;
  const unsigned extra = above_shortest < 8 ? 0 : std::bit_width(above_shortest) - 3;
  // The bit after the length's own is the distance.
  emit(257 + 4 * extra + (above_shortest >> extra),
       Bits{above_shortest & ((1U << extra) - 1), extra + 1});
}

/// A gap is spelled as up to 258 zeros, and then whole matches of 258.
struct Gap {
  unsigned matches;
  unsigned zeros;

  explicit Gap(unsigned length)
      : matches((std::max(length, 1U) - 1) / kLongestMatch),
        zeros(length - matches * kLongestMatch) {}
};

/// Shorter gaps are counted and spelled by table.
constexpr unsigned kLongGap = 2048;

/// Visits the length of each gap, with the symbol that ends it.
template <class Visit>
void for_each_gap(Tokens tokens, std::uint32_t chunk_bytes, Visit visit) {
  std::uint32_t next = 0;
  for (const std::uint32_t token : tokens) {
    visit(position_of(token) - next, byte_of(token));
    next = position_of(token) + 1;
  }
  visit(chunk_bytes - next, kEndOfBlock);
}

/// Zeros add nothing to its sums but their count.
std::uint32_t adler32_of(Tokens tokens, std::uint32_t chunk_bytes) {
  constexpr std::uint64_t kModulus = 65521;
  std::uint32_t sum = 1;
  std::uint64_t sum_of_sums = chunk_bytes;
  for (const std::uint32_t token : tokens) {
    sum += byte_of(token);
    sum_of_sums += std::uint64_t{byte_of(token)} * (chunk_bytes - position_of(token));
  }
  return (sum_of_sums % kModulus) << 16 | sum % kModulus;
}

class Tally {
 public:
  void add_chunk(Tokens tokens, std::uint32_t chunk_bytes) {
    for_each_gap(tokens, chunk_bytes, [this](unsigned length, unsigned symbol) {
      ++symbols_[symbol];
      if (length >= kLongGap) {
        const Gap gap(length);
        symbols_[kLongestMatchSymbol] += gap.matches;
        length = gap.zeros;
      }
      ++gaps_[length];
    });
  }

  std::vector<std::uint64_t> symbol_counts() const {
    std::vector<std::uint64_t> counts(symbols_.begin(), symbols_.end());
    for (unsigned length = 0; length < kLongGap; ++length) {
      const Gap gap(length);
      counts[kLongestMatchSymbol] += gap.matches * gaps_[length];
      spell_zeros(gap.zeros, [&](unsigned symbol, Bits) { counts[symbol] += gaps_[length]; });
    }
    return counts;
  }

 private:
  std::array<std::uint64_t, kLongestMatchSymbol + 1> symbols_{};
  std::array<std::uint64_t, kLongGap> gaps_{};
};

class ChunkCoder {
 public:
  explicit ChunkCoder(const Tally& tally)
      : symbols_(huffman_code(tally.symbol_counts(), kLongestCode)),
        header_(dynamic_block_header(symbols_)),
        longest_match_(symbols_[kLongestMatchSymbol].then({0, 1})) {
    gaps_.reserve(kLongGap);
    for (unsigned zeros = 0; zeros <= kLongestMatch; ++zeros) {
      Bits& bits = gaps_.emplace_back();
      spell_zeros(zeros, [&](unsigned symbol, Bits after) {
        bits = bits.then(symbols_[symbol]).then(after);
      });
    }
    while (gaps_.size() < kLongGap) {
      const Bits shorter = gaps_[gaps_.size() - kLongestMatch];
      if (shorter.count + longest_match_.count + kLongestCode > Bits::kMost) break;
      gaps_.push_back(shorter.then(longest_match_));
    }
  }

  Bytes encode(Tokens tokens, std::uint32_t chunk_bytes) {
    // No step takes more than eight bytes.
    room_.resize(8 * (header_.size() + 2 * tokens.size() + chunk_bytes / kLongestMatch + 4));
    copy_bytes(kZlibHeader, room_.data());
    BitWriter out(room_.data() + kZlibHeader.size());
    for (const Bits bits : header_) out.put(bits);
    for_each_gap(tokens, chunk_bytes,
                 [&out, symbols = symbols_.data(), gaps = std::span(gaps_), match = longest_match_](
                     unsigned length, unsigned symbol) {
                   if (length >= gaps.size()) [[unlikely]] {
                     const Gap gap(length);
                     out.put(gaps[gap.zeros]);
                     for (unsigned i = 0; i < gap.matches; ++i) out.put(match);
                     length = 0;
                   }
                   out.put(gaps[length].then(symbols[symbol]));
                 });

    const std::uint32_t adler = __builtin_bswap32(adler32_of(tokens, chunk_bytes));
    std::byte* end = out.finish();
    copy_bytes(bytes_of(adler), end);
    Bytes stream;
    append(stream, ByteView(room_.data(), end + sizeof adler));
    return stream;
  }

 private:
  std::vector<Bits> symbols_;
  std::vector<Bits> header_;
  Bits longest_match_;
  /// By length, for as long as a gap and a symbol can be put at once.
  std::vector<Bits> gaps_;
  Bytes room_;
};

}  // namespace

SparseDeflater::SparseDeflater(std::size_t items_per_chunk, std::size_t item_size)
    : chunk_bytes_(items_per_chunk * item_size), item_size_(item_size) {}

void SparseDeflater::add(std::span<const std::uint16_t> positions, ByteView items) {
  const std::size_t used = tokens_.size();
  tokens_.resize(used + items.size());
  std::uint32_t* out = tokens_.data() + used;
  const auto expand = [&](auto width) {
    for (std::size_t i = 0; i < positions.size(); ++i) {
      for (std::size_t k = 0; k < width; ++k) {
        const auto byte = std::to_integer<std::uint32_t>(items[i * width + k]);
        *out = static_cast<std::uint32_t>(positions[i] * width + k) << 8 | byte;
        out += byte != 0 ? 1 : 0;
      }
    }
  };
  with_constant_width(item_size_, expand);
  tokens_.resize(out - tokens_.data());
  chunk_ends_.push_back(tokens_.size());
}

std::vector<Bytes> SparseDeflater::finish() const {
  const auto tokens_of = [&](std::size_t chunk) {
    const std::size_t begin = chunk == 0 ? 0 : chunk_ends_[chunk - 1];
    return Tokens(tokens_).subspan(begin, chunk_ends_[chunk] - begin);
  };
  std::vector<Bytes> streams(chunk_ends_.size());
  if (tokens_.empty()) return streams;

  Tally tally;
  for (std::size_t chunk = 0; chunk < streams.size(); ++chunk) {
    if (!tokens_of(chunk).empty()) tally.add_chunk(tokens_of(chunk), chunk_bytes_);
  }
  ChunkCoder coder(tally);
  for (std::size_t chunk = 0; chunk < streams.size(); ++chunk) {
    if (!tokens_of(chunk).empty()) streams[chunk] = coder.encode(tokens_of(chunk), chunk_bytes_);
  }
  return streams;
}

}  // namespace adata
