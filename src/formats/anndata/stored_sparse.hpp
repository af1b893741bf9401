#pragma once

#include "adata/sparse.hpp"
#include "store/node.hpp"

namespace adata::anndata {

/// A SparseMatrix or a WideSparse. Checks what can be checked from metadata alone.
Element decode_sparse(const Node& group, Axis major, Summary& summary);

/// The same for a group that keeps its shape elsewhere than in an attribute, and is not wide.
SparsePtr decode_sparse(const Node& group, const Shape& shape, Axis major, Summary& summary);

/// Throws unless it is two possible lengths. It may be null.
Shape sparse_shape(const ArrayPtr& stated);

}  // namespace adata::anndata
