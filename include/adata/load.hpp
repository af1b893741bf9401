#pragma once

#include "adata/convert.hpp"
#include "adata/held.hpp"

// Between files and memory, for programs that hand the values on, as the Python package does.
namespace adata {

/// As `open`, but with the changes that writing an h5ad would make. So the result is what anndata
/// reads from the converted file.
Dataset open_as_anndata(const Input& input, Task& task);

/// Reads everything, in parallel. In the result every array is a HeldArray, and every sparse matrix
/// a CompressedMatrix of them, with Int32 indices and pointers unless it has too many entries. A
/// table's `index_type` has the whole index. No two share their memory, and the result holds no
/// file open.
Dataset loaded(const Dataset& dataset, Task& task);

/// The same Dataset, for reading many parts of it. Each matrix is opened only once, and each column
/// of obs and var stays in memory once it has been read. With `by_rows`, CSC matrices that have a
/// row for each cell become CSR, in scratch space.
Dataset kept_ready(Dataset dataset, bool by_rows = false);

/// `convert` for a Dataset. Of `reading`, only the layout and a loom's layer can apply.
Outcome convert(Dataset dataset, const ReadOptions& reading, Output output, Task& task);

}  // namespace adata
