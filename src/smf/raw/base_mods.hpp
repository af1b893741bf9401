#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <vector>

// The MM and ML tags of the SAM tags specification.
namespace adata::smf {

/// A probability in 512ths, which holds any sum of ML values exactly: (ML + 0.5) / 256 is 2 ML + 1
/// of them.
using Call = std::uint16_t;
inline constexpr Call kCertain = 512;
inline constexpr Call kNoCall = 0xffff;

/// NaN for kNoCall.
inline float chance_of(Call call) {
  // By table, as a branch on whether there is a call could not be predicted.
  static constexpr auto kChances = [] {
    std::array<float, kCertain + 2> table{};
    for (std::size_t own = 0; own <= kCertain; ++own)
      table[own] = static_cast<float>(own) / kCertain;
    table.back() = std::numeric_limits<float>::quiet_NaN();
    return table;
  }();
  return kChances[std::min<Call>(call, kCertain + 1)];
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
