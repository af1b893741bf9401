#pragma once

#include "adata/element.hpp"

// The rows of several arrays or matrices, one part after another, as views.
namespace adata {

/// One or more arrays that agree in dtype and in all axes but the first.
ArrayPtr stacked(std::vector<ArrayPtr> parts);

/// One or more CSR matrices that agree in dtype and width.
SparsePtr stacked(std::vector<SparsePtr> parts);

/// The same values in a dtype that `common_type` gave. Reading an integer that it would round is an
/// error.
ArrayPtr widened(const ArrayPtr& array, DType dtype);
SparsePtr widened(const SparsePtr& matrix, DType dtype);

/// One value throughout.
ArrayPtr filled(const Values& value, Shape shape);

/// CSR without entries.
SparsePtr no_entries(DType dtype, Shape shape);

}  // namespace adata
