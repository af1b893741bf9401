#pragma once

#include "numeric/embedding/points.hpp"

namespace adata::smf::figures {

/// The points in the order of the leaves of Ward's tree, with each pair of branches turned so that
/// their nearest ends meet. Time is cubic, which suits the few hundred lines of a heatmap.
std::vector<Index> leaf_order(const numeric::Points& points);

}  // namespace adata::smf::figures
