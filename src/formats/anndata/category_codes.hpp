#pragma once

#include "store/node.hpp"

// The codes of a categorical, as anndata and R's writers store them.
namespace adata::anndata {

/// Checks the codes against the categories as they are read. R's NA and NaN are missing, as -1 is.
Categorical make_categorical(const ArrayPtr& codes, ArrayPtr categories, bool ordered,
                             const Origin& origin);

/// Codes that count from 1, as R's own do, shifted to count from 0.
ArrayPtr from_r_codes(const ArrayPtr& codes);

/// SeuratDisk stores a factor's labels where anndata 0.7 did, but without the link to them. Null
/// unless the column `name` has labels there, and all of its values are codes of those.
NodePtr unlinked_labels(const Node& table, const std::string& name, const ArrayPtr& codes);

}  // namespace adata::anndata
