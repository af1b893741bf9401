#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "adata/bytes.hpp"
#include "numeric/hmm/hmm.hpp"

// The forward-backward pass over a batch of reads, each in its own vector lane.
namespace adata::numeric::lanes {

/// Several vectors' worth, so that their divisions overlap. It is the same on every processor.
inline constexpr std::size_t kWidth = 16;
using Numbers = std::array<double, kWidth>;

/// What a lane meets at a step. The low bits are a symbol plus one, or 0 for no call.
inline constexpr std::uint8_t kSymbolBits = 0x3F;
/// The read begins here.
inline constexpr std::uint8_t kFirst = 0x40;
/// The transition into this step is counted.
inline constexpr std::uint8_t kLinked = 0x80;

/// What all lanes meet at one step of the chain.
struct Column {
  std::array<std::uint8_t, kWidth> codes{};
  /// Which of Models::reach belongs to the gap before this step.
  std::uint32_t gap = 0;
};

struct Models {
  struct Likelihood {
    Numbers accessible;
    Numbers covered;
  };

  Numbers start;
  Numbers leave_accessible;
  Numbers leave_protected;
  std::vector<Likelihood> symbols;
  /// For each gap, the factor by which crossing it raises the chances of leaving.
  std::vector<double> reach{1};

  void set(std::size_t lane, const HmmModel& model);
};

/// Expected counts.
struct Counts {
  Numbers log_likelihood{};
  Numbers start_accessible{};
  /// For each symbol, how often the accessible state gave it.
  std::vector<Numbers> accessible;
  /// For each gap: stayed accessible, left it, stayed protected, left it.
  std::vector<std::array<Numbers, 4>> crossings;
};

/// Sets `posterior` to P(accessible) at each step, and adds to `counts` unless that is null.
void smooth(std::span<const Column> steps, const Models& models, Buffer<Numbers>& posterior,
            Counts* counts);

}  // namespace adata::numeric::lanes
