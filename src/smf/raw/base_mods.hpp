#pragma once

#include <cstdint>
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

struct BaseMods {
  /// For each base of SEQ, the summed probability of the chosen codes. Empty if the tag has none of
  /// them.
  std::vector<Call> calls;
  /// Whether any A, or any C, of either strand was called.
  bool on_a = false;
  bool on_c = false;
  /// The same for the strand opposite to the one sequenced.
  bool on_opposite_a = false;
  bool on_opposite_c = false;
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
