#pragma once

#include "adata/base/error.hpp"
#include "adata/model/element.hpp"

// Sparse matrices defined in terms of other matrices. None reads until it is opened.
namespace adata {

using SparseOpener = std::function<std::shared_ptr<const SparseReader>(Context&)>;

SparsePtr sparse_view(DType dtype, Shape shape, Axis major, std::optional<Index> entries,
                      SparseOpener opener);

/// The non-zero values of a real 2-D array, with Float16 widened. If the array's grain makes
/// `major` costly, it is read the other way and reoriented.
SparsePtr sparsified(const ArrayPtr& array, Axis major);

/// The same entries with rows and columns swapped, which turns CSR into CSC at no cost.
SparsePtr transposed(const SparsePtr& matrix);

/// The same matrix, read along `major`. A change of axis sorts every entry, spilling to disk.
SparsePtr reoriented(const SparsePtr& matrix, Axis major);

/// A sparse matrix reoriented, or a real 2-D array sparsified.
SparsePtr as_sparse(const Element& matrix, Axis major);

/// Applies `transform`, which works value by value and yields `dtype`, to the stored values.
SparsePtr mapped(const SparsePtr& matrix, DType dtype,
                 const std::function<Values(Values)>& transform);

/// The same values in canonical blocks: sorted, and with repeated entries added up.
SparsePtr merged(const SparsePtr& matrix);
/// The same for a matrix whose entries are the user's. If any do add up, reading it warns of that.
SparsePtr merged(const SparsePtr& matrix, const Origin& origin, Report& report);

/// CSR as the columns from `first` on of a matrix that is `width` wide.
SparsePtr shifted(const SparsePtr& matrix, Index first, Index width);

/// The same matrix, with one reader for all who open it.
SparsePtr opened_once(const SparsePtr& matrix);

SparsePtr cast(const SparsePtr& matrix, DType dtype);

/// CSR from three 1-D arrays of one length. Positions must be whole and within `shape`.
SparsePtr from_triplets(const ArrayPtr& rows, const ArrayPtr& columns, const ArrayPtr& values,
                        const Shape& shape);

/// The merged matrix with its zeros spelled out.
ArrayPtr densified(const SparsePtr& matrix, Context& context);

}  // namespace adata
