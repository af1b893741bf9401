#pragma once

#include "smf/model/spatial_results.hpp"

namespace adata::smf {

/// Every used read's autocorrelation and nucleosome repeat length, and each cohort's curve and
/// median.
Spacing measure_spacing(const Preprocessed& experiment, SiteType type,
                        const SpatialOptions& options, Task& task);

}  // namespace adata::smf
