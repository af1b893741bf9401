#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "adata/bytes.hpp"

// The MM and ML tags of the SAM tags specification.
namespace adata::smf {

/// A probability in 512ths, which holds any sum of ML values exactly: (ML + 0.5) / 256 is 2 ML + 1
/// of them.
using Call = std::uint16_t;
inline constexpr Call kCertain = 512;
inline constexpr Call kNoCall = 0xffff;

/// The positions of those that are not kNoCall.
Buffer<std::int32_t> called_offsets(std::span<const Call> calls);

/// NaN for kNoCall.
inline float chance_of(Call call) {
  // The choice is between integers, as one between floats would not be vectorised.
  const auto bits = std::bit_cast<std::uint32_t>(static_cast<float>(call) / kCertain);
  constexpr auto kNan = std::bit_cast<std::uint32_t>(std::numeric_limits<float>::quiet_NaN());
  const std::uint32_t lacks = -static_cast<std::uint32_t>(call > kCertain);
  return std::bit_cast<float>((bits & ~lacks) | (kNan & lacks));
}

struct CalledBases {
  /// Whether any A, or any C, of either strand was called.
  bool on_a = false;
  bool on_c = false;
  /// The same for the strand opposite to the one sequenced.
  bool on_opposite_a = false;
  bool on_opposite_c = false;

  void operator|=(const CalledBases& other) {
    *this = {on_a || other.on_a, on_c || other.on_c, on_opposite_a || other.on_opposite_a,
             on_opposite_c || other.on_opposite_c};
  }
};

struct BaseMods {
  /// For each base of SEQ, the summed probability of the chosen codes. Empty if the tag has none of
  /// them.
  std::vector<Call> calls;
  CalledBases called{};
};

/// ML. Without it, every base that MM lists is modified for certain.
using Scores = std::optional<std::span<const std::uint8_t>>;

/// `sequence` is SEQ, which is the reverse complement of what was sequenced if `reversed`. A code
/// is a letter or a ChEBI number, and the two names of one modification are equal. Nothing if the
/// tags are malformed or do not fit the sequence.
std::optional<BaseMods> decode_base_mods(std::string_view mm, Scores ml, std::string_view sequence,
                                         bool reversed,
                                         const std::vector<std::string>& chosen_codes);

}  // namespace adata::smf
