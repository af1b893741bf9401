#pragma once

#include "numeric/binary_calls.hpp"
#include "numeric/embedding/points.hpp"

namespace adata::numeric {

/// Sorts reads into groups that a valley in their density parts, and returns each read's group.
/// They count from 0, largest first.
///
/// A graph's communities cut up even a featureless cloud, the finer the more reads it has. So here
/// they only propose directions in which to cut `points`, the reads' principal components, as does
/// each component. A cut stands if few reads lie near it, and the `calls` on its two sides differ
/// at several sites.
std::vector<Index> distinct_groups(const Points& points, const BinaryCalls& calls,
                                   const std::vector<Index>& communities);

}  // namespace adata::numeric
