#pragma once

#include "adata/array.hpp"

namespace adata {

/// As anndata's var_names_make_unique: a repeat gets the first of -1, -2, ... that is free.
ArrayPtr made_unique(const ArrayPtr& index);

}  // namespace adata
