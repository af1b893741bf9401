#pragma once

#include "numeric/spacing/periodicity.hpp"
#include "smf/model/experiment.hpp"

namespace adata::smf {

inline constexpr Range kRepeatLengths{150, 251};

/// For each row, the period that was found in it, if that stands out and its cohort is regularly
/// spaced; otherwise NaN.
std::vector<float> repeat_lengths(const Preprocessed& experiment, SiteType type,
                                  const std::vector<numeric::Period>& periods, Task& task);

/// How many of the rows have a repeat length, and the median of those. The median is NaN if under a
/// tenth have one, or only one of several.
std::pair<Index, double> median_length(const std::vector<float>& lengths,
                                       const std::vector<Index>& rows);

}  // namespace adata::smf
