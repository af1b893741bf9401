#pragma once

#include "adata/array.hpp"

namespace adata {

/// As `computed`, for an array that `read` makes of the same box of `source`. Numbers that are made
/// of a list of text are read in pieces, as the text takes far more room than they do.
ArrayPtr computed_from(const ArrayPtr& source, DType dtype, std::function<Values(const Box&)> read);

}  // namespace adata
