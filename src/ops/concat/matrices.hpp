#pragma once

#include "adata/selection.hpp"
#include "ops/concat/columns.hpp"

namespace adata {

struct MatrixShare {
  /// Null if this input lacks it.
  const Element* matrix;
  Index rows;
  /// Its columns in the order of the result's.
  Selection columns;
};

/// The rows of all parts in a dtype that holds them all: CSR if any part is sparse, else an array.
/// Gaps and absent parts get `fill`; without one, zero if sparse and else NaN. Parts that cannot be
/// joined are Unsupported.
Element stack_matrices(const std::string& path, const std::vector<MatrixShare>& shares,
                       std::optional<double> fill, Task& task);

/// Square matrices along the diagonal of a CSR matrix. Their `columns` are not used.
SparsePtr block_diagonal(const std::vector<MatrixShare>& shares);

/// Matrices of which at least one is wide. Throws Unsupported unless all are, and equally so.
WideSparse stack_wide(const std::vector<Share<Element>>& shares);

}  // namespace adata
