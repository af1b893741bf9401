#pragma once

#include "smf/hmm/annotate.hpp"

namespace adata::smf {

/// Finds where on each reference strand more reads have one kind of feature than chance allows.
std::vector<Peak> find_feature_peaks(const Annotation& annotation, Task& task);

struct CandidatePeak : Peak {
  /// Which of the searches found it, and whether that is for accessible features or footprints.
  std::size_t search;
  bool is_open;
};

/// The candidates that the calls themselves bear out by `least_score` standard deviations. A
/// footprint must be less modified than its flanks, and an open stretch more than its flanks or
/// than the rest of the same reads.
///
/// Decoding sees more of a feature wherever the sites happen to suit it, which enough reads make
/// significant. The calls have no such bias.
std::vector<CandidatePeak> borne_out(const std::vector<CandidatePeak>& candidates, const Mark& mark,
                                     const std::vector<Index>& rows, double least_score);

}  // namespace adata::smf
