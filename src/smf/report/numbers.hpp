#pragma once

#include "adata/shape.hpp"
#include "core/json.hpp"

// Numbers on their way from a file to the page.
namespace adata::smf::figures {

/// Null unless finite.
Json rounded(double value, int decimals = 3);

/// Of the finite values, interpolated as NumPy does; NaN if there are none.
double quantile(std::vector<double> values, double share);

/// NaN if `whole` is 0.
double share_of(Index part, Index whole);

}  // namespace adata::smf::figures
