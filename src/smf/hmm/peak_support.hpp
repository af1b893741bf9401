#pragma once

#include "smf/hmm/mark.hpp"

namespace adata::smf {

/// A stretch of a block where many reads were decoded to have one kind of feature.
struct ClaimedStretch {
  Range offsets;
  /// Whether the feature is accessible, and not a footprint.
  bool is_open;
};

/// For each stretch, whether the calls themselves bear it out by `least_score` standard deviations.
/// A footprint must be less modified than its flanks, and an open stretch more than its flanks or
/// than the rest of the same reads.
///
/// Decoding sees more of a feature wherever the sites happen to suit it, which enough reads make
/// significant. The calls have no such bias.
std::vector<bool> calls_bear_out(const std::vector<ClaimedStretch>& stretches, const Mark& mark,
                                 const std::vector<Index>& rows, double least_score);

}  // namespace adata::smf
