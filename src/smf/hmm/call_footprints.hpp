#pragma once

#include "smf/model/footprints.hpp"

namespace adata::smf {

/// Fits models, or takes them from the file that the options name; then decodes every used read,
/// and finds the peaks. The options must name the sites.
HmmResults call_footprints(const PreprocessedPtr& experiment, const HmmOptions& options,
                           Task& task);

}  // namespace adata::smf
