#pragma once

#include "smf/model/spatial_results.hpp"

namespace adata::smf {

/// A sites x sites matrix for each method and cohort. The options must name the sites.
SitePairResults compare_sites(const Preprocessed& experiment, const SpatialOptions& options,
                              Task& task);

}  // namespace adata::smf
