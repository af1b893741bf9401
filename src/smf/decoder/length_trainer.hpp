#pragma once

#include <string_view>

#include "smf/decoder/length_decoder.hpp"

// Fitting models of lengths to reads, wherever those come from.
namespace adata::smf {

/// Some 8,000 nucleosomes. More would gain little.
inline constexpr Index kTrainingBases = 1'500'000;
/// Enough to tell whether there are two states.
inline constexpr Index kTellingBases = 100'000;

/// Reads are picked for fitting by this, so that neither their order nor the others matter.
std::uint64_t hash_of_name(std::string_view name);

/// A read's calls, and where it lies.
struct PlacedRead {
  CalledRead calls;
  /// Reads cover the same sites only if they have the same number here.
  std::size_t strand;
  Range span;
};

/// Fits one model to all reads, and then each sample's, which departs from that only as far as its
/// own calls bear out.
class LengthTrainer {
 public:
  /// Fitting starts from the two-state model `simple`.
  LengthTrainer(std::shared_ptr<const LengthDecoder> decoder, const numeric::HmmModel& simple,
                const HmmOptions& options);

  /// Takes how the contexts differ in one state from the calls of a control. Call it first.
  void fix_pattern(int state, numeric::ContextCounts counts);
  FittedModel fit_pool(std::span<const PlacedRead> reads, Task& task);
  /// Call it after `fit_pool`. Thread-safe.
  FittedModel fit_sample(std::span<const PlacedRead> reads, Task& task) const;

 private:
  std::shared_ptr<const LengthDecoder> decoder_;
  bool shares_runs_;
  numeric::LengthModel start_;
  numeric::LengthPrior prior_;
};

}  // namespace adata::smf
