#pragma once

#include "smf/report/picture.hpp"
#include "smf/report/tracks.hpp"

namespace adata::smf::figures {

/// A panel's heatmaps of calls and of footprints, with one order of lines and a profile each.
/// `classes` is PanelFeatures::classes.
Json describe_molecules(const Plan& plan, std::size_t panel, const Tracks& tracks,
                        const Pixels& classes);

}  // namespace adata::smf::figures
