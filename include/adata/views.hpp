#pragma once

#include <functional>
#include <string>
#include <vector>

#include "adata/element.hpp"
#include "adata/error.hpp"

// Arrays and sparse matrices defined in terms of others, or of values in memory. An array reads
// nothing until it is read, and a sparse matrix nothing until it is opened.
namespace adata {

/// `read` gives the row-major values of a box, as `dtype`. It must be safe to call from several
/// threads. An empty `grain` means that any box is cheap.
ArrayPtr computed(DType dtype, Shape shape, Shape grain, std::function<Values(const Box&)> read);

/// Row-major values, as many as the shape has. Without a shape, the array is 1-D.
ArrayPtr in_memory(Values values, Shape shape);
ArrayPtr in_memory(Values values);
ArrayPtr text_list(std::vector<std::string> strings);
ArrayPtr text_scalar(std::string text);
ArrayPtr bool_scalar(bool truth);
ArrayPtr int_scalar(std::int64_t number);

/// 0, 1, ... as Int64.
ArrayPtr row_numbers(Index length);

/// "0", "1", ...: the names of an axis that has none.
ArrayPtr positions_as_names(Index length);

/// The same array, known to hold only `background` in the boxes that pass the test.
ArrayPtr with_background(const ArrayPtr& array, Values background,
                         std::function<bool(const Box&)> is_background);

/// The same array, known to hold only `background` outside the boxes. They must follow each other
/// along the first axis.
ArrayPtr confined_to(const ArrayPtr& array, std::vector<Box> occupied, Values background);

/// Applies `transform`, which works value by value and yields `dtype`, to whatever is read.
ArrayPtr mapped(const ArrayPtr& array, DType dtype, std::function<Values(Values)> transform);

/// The same for two arrays of one shape.
ArrayPtr mapped(const ArrayPtr& first, const ArrayPtr& second, DType dtype,
                std::function<Values(Values, Values)> transform);

ArrayPtr cast(const ArrayPtr& array, DType dtype);
ArrayPtr to_text(const ArrayPtr& array);

/// The array whose axis i is the given one's axis `order[i]`. Later axes stay where they are.
ArrayPtr permuted(const ArrayPtr& array, std::vector<std::size_t> order);

/// A 2-D array with its axes swapped. Doing it twice gives the very array back.
ArrayPtr transposed(const ArrayPtr& array);

/// Drops trailing axes of length 1 until `rank` axes are left, if there are that many to drop.
ArrayPtr squeezed(const ArrayPtr& array, std::size_t rank);

/// One or more 1-D real arrays of one length, side by side, in their common dtype.
ArrayPtr side_by_side(const std::vector<ArrayPtr>& columns);

/// What is left of an array at a fixed position on its last axes, such as one column of a matrix.
ArrayPtr at_last_axes(const ArrayPtr& array, const Shape& position);

using SparseOpener = std::function<ReaderPtr(Task&)>;

/// A matrix whose `open` calls `opener`. The other arguments are those of SparseMatrix.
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
/// The same, but reading it warns in `summary` if any entries are added up.
SparsePtr merged(const SparsePtr& matrix, const Origin& origin, Summary& summary);

/// CSR as the columns from `first` on of a matrix that is `width` wide.
SparsePtr shifted(const SparsePtr& matrix, Index first, Index width);

/// The same matrix, with one reader for all who open it.
SparsePtr opened_once(const SparsePtr& matrix);

SparsePtr cast(const SparsePtr& matrix, DType dtype);

/// CSR from three 1-D arrays of one length. Positions must be whole and within `shape`, which
/// opening the matrix checks. Repeated entries stay apart.
SparsePtr from_triplets(const ArrayPtr& rows, const ArrayPtr& columns, const ArrayPtr& values,
                        const Shape& shape);

/// The merged matrix with its zeros spelled out.
ArrayPtr densified(const SparsePtr& matrix, Task& task);

}  // namespace adata
