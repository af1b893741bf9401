#include "model/algorithms/nonzero.hpp"

#include <array>
#include <bit>
#include <limits>

#include "core/simd.hpp"

// Highway compiles the kernel once per instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "model/algorithms/nonzero.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace adata::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

constexpr std::size_t kGroup = 64;

/// One bit for each of 64 words: whether it has any of the `significant` bits.
template <class Word>
HWY_INLINE std::uint64_t nonzero_bits(const Word* words, Word significant) {
  const hn::CappedTag<Word, kGroup> tag;
  std::uint64_t zeros = 0;
  for (std::size_t lane = 0; lane < kGroup; lane += hn::Lanes(tag)) {
    const auto masked = hn::And(hn::LoadU(tag, words + lane), hn::Set(tag, significant));
    std::uint64_t bits = 0;
    hn::StoreMaskBits(tag, hn::Eq(masked, hn::Zero(tag)), reinterpret_cast<std::uint8_t*>(&bits));
    zeros |= bits << lane;
  }
  return ~zeros;
}

struct Group {
  std::uint64_t bits;
  std::uint32_t start;
};

/// Writes eight positions at a time whether or not there are so many: most groups have fewer, and a
/// loop of the exact length would be mispredicted for every one of them.
HWY_INLINE std::uint32_t* write_positions(Group group, std::uint32_t* out) {
  std::uint32_t* const end = out + hwy::PopCount(group.bits);
  do {
    for (int i = 0; i < 8; ++i) {
      *out++ = group.start + std::countr_zero(group.bits);
      group.bits &= group.bits - 1;
    }
  } while (group.bits != 0);
  return end;
}

template <class Word>
std::size_t find_nonzero_words(const Values& values, std::uint32_t* positions) {
  const std::span<const Word> words = values.as<Word>();
  const Word significant = std::numeric_limits<Word>::max() >> (is_float(values.dtype()) ? 1 : 0);
  std::uint32_t* out = positions;
  std::uint32_t at = 0;
  while (at + kGroup <= words.size()) {
    // Empty groups are dropped first, without a branch: which ones they are cannot be predicted.
    std::array<Group, 256> groups;
    std::size_t found = 0;
    for (std::size_t i = 0; i < groups.size() && at + kGroup <= words.size(); ++i, at += kGroup) {
      const std::uint64_t bits = nonzero_bits(words.data() + at, significant);
      groups[found] = {bits, at};
      found += bits != 0 ? 1 : 0;
    }
    for (std::size_t i = 0; i < found; ++i) out = write_positions(groups[i], out);
  }
  for (; at < words.size(); ++at) {
    if ((words[at] & significant) != 0) *out++ = at;
  }
  return out - positions;
}

std::size_t find_nonzero_values(const Values& values, std::uint32_t* positions) {
  switch (size_of(values.dtype())) {
    case 1: return find_nonzero_words<std::uint8_t>(values, positions);
    case 2: return find_nonzero_words<std::uint16_t>(values, positions);
    case 4: return find_nonzero_words<std::uint32_t>(values, positions);
    default: return find_nonzero_words<std::uint64_t>(values, positions);
  }
}

}  // namespace adata::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace adata {

void find_nonzero(const Values& values, Buffer<std::uint32_t>& positions) {
  // A group writes no more positions than it has values, so this is room enough.
  positions.clear();
  positions.resize(values.size());
  positions.resize(ADATA_DISPATCH(find_nonzero_values)(values, positions.data()));
}

}  // namespace adata
#endif
