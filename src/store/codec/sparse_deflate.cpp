#include "store/codec/sparse_deflate.hpp"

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
  unsigned zeros;
  unsigned matches = 0;

  explicit Gap(unsigned length) : zeros(length) {
    if (length <= kLongestMatch) return;
    matches = (length - 1) / kLongestMatch;
    zeros -= matches * kLongestMatch;
  }
};

class Tally {
 public:
  void add_chunk(Tokens tokens, std::uint32_t chunk_bytes) {
    std::uint32_t next = 0;
    for (const std::uint32_t token : tokens) {
      add_gap(Gap(position_of(token) - next));
      ++symbols_[byte_of(token)];
      next = position_of(token) + 1;
    }
    add_gap(Gap(chunk_bytes - next));
    ++symbols_[kEndOfBlock];
  }

  std::vector<std::uint64_t> symbol_counts() const {
    std::vector<std::uint64_t> counts(symbols_.begin(), symbols_.end());
    counts[kLongestMatchSymbol] = matches_;
    for (unsigned zeros = 0; zeros <= kLongestMatch; ++zeros) {
      spell_zeros(zeros, [&](unsigned symbol, Bits) { counts[symbol] += gaps_[zeros]; });
    }
    return counts;
  }

 private:
  void add_gap(Gap gap) {
    ++gaps_[gap.zeros];
    matches_ += gap.matches;
  }

  std::array<std::uint64_t, kLongestMatchSymbol + 1> symbols_{};
  std::array<std::uint64_t, kLongestMatch + 1> gaps_{};
  std::uint64_t matches_ = 0;
};

class ChunkCoder {
 public:
  explicit ChunkCoder(const Tally& tally)
      : symbols_(huffman_code(tally.symbol_counts(), 15)), header_(dynamic_block_header(symbols_)) {
    for (unsigned zeros = 0; zeros <= kLongestMatch; ++zeros) {
      spell_zeros(zeros, [&](unsigned symbol, Bits after) {
        gaps_[zeros] = gaps_[zeros].then(symbols_[symbol]).then(after);
      });
    }
  }

  Bytes encode(Tokens tokens, std::uint32_t chunk_bytes) {
    // No step takes more than eight bytes.
    room_.resize(8 * (header_.size() + 2 * tokens.size() + chunk_bytes / kLongestMatch + 4));
    copy_bytes(kZlibHeader, room_.data());
    BitWriter out(room_.data() + kZlibHeader.size());
    for (const Bits bits : header_) out.put(bits);

    const Bits* symbols = symbols_.data();
    const Bits longest_match = symbols[kLongestMatchSymbol].then({0, 1});
    const auto put_gap = [&](Gap gap) {
      out.put(gaps_[gap.zeros]);
      for (unsigned i = 0; i < gap.matches; ++i) out.put(longest_match);
    };
    // Zeros add nothing to Adler-32's sums but their count.
    std::uint64_t sum = 1;
    std::uint64_t sum_of_sums = chunk_bytes;
    std::uint32_t next = 0;
    for (const std::uint32_t token : tokens) {
      put_gap(Gap(position_of(token) - next));
      out.put(symbols[byte_of(token)]);
      next = position_of(token) + 1;
      sum += byte_of(token);
      sum_of_sums += std::uint64_t{byte_of(token)} * (chunk_bytes - position_of(token));
    }
    put_gap(Gap(chunk_bytes - next));
    out.put(symbols[kEndOfBlock]);

    constexpr std::uint64_t kModulus = 65521;
    const std::uint32_t adler = __builtin_bswap32((sum_of_sums % kModulus) << 16 | sum % kModulus);
    std::byte* end = out.finish();
    copy_bytes(bytes_of(adler), end);
    Bytes stream;
    append(stream, ByteView(room_.data(), end + sizeof adler));
    return stream;
  }

 private:
  std::vector<Bits> symbols_;
  std::vector<Bits> header_;
  std::array<Bits, kLongestMatch + 1> gaps_{};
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
