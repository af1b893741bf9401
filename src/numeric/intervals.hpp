#pragma once

#include <vector>

#include "adata/shape.hpp"

namespace adata::numeric {

/// A set of positions, as ranges in order that are not empty and do not overlap.
using Intervals = std::vector<Range>;

/// Joins ranges, given in any order, that overlap or lie at most `gap` apart.
Intervals united(std::vector<Range> ranges, Index gap = 0);

Intervals intersection(const Intervals& first, const Intervals& second);

Intervals difference(const Intervals& all, const Intervals& taken);

}  // namespace adata::numeric
