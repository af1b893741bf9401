#pragma once

#include "smf/preprocess/quality_control.hpp"

namespace adata::smf {

/// Warns if the filters move the modified share of a sample's `sites` by over four points, and by
/// more than losing as many reads at random would. A group's samples are also tested together. The
/// warning names the filter that moves it most. Reads that are `copies` take no part, as each
/// molecule should count once.
void warn_of_selection(const Experiment& experiment, const ReadCalls& calls, SiteFlags sites,
                       const std::vector<Filter>& filters, const RowFlags& copies,
                       Summary& summary);

}  // namespace adata::smf
