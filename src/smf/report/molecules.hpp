#pragma once

#include "smf/report/binned_calls.hpp"
#include "smf/report/picture.hpp"

namespace adata::smf::figures {

/// A panel's heatmaps of calls and of footprints, with one order of lines and a profile each.
/// `classes` is PanelFeatures::classes.
Json describe_molecules(const Page& page, std::size_t panel, const BinnedLayers& layers,
                        const Pixels& classes);

}  // namespace adata::smf::figures
