#pragma once

#include "adata/export.hpp"
#include "store/plain_output.hpp"

// One element of a Dataset as CSV, NumPy or Matrix Market. Each throws any refusal before its first
// byte, and gives its bytes to the sink in order, on the calling thread.
namespace adata {

/// The element at a path such as obsm/X_pca or obs/leiden. Else an error lists what is there.
Element element_at(const Dataset& dataset, const std::string& path);

/// What a CSV file shows: an index, and beside it either columns or a matrix.
struct Sheet {
  std::string path;
  Table table;
  ArrayPtr matrix;
  ArrayPtr matrix_columns;
};

/// A dataframe, or a column or matrix with the names of the axes that it lies along.
Sheet sheet_at(const Dataset& dataset, const std::string& path, Task& task);

/// The first `rows` of anything that has rows.
Element head_of(const Element& element, Index rows, Task& task);

/// Copies the warnings and omissions of a reader that bear on the element at `path`, or on those of
/// its columns that are named.
void pass_on_notes(const Summary& reading, const std::string& path,
                   const std::vector<std::string>& columns, Summary& summary);

/// With the index first, and missing values empty.
void write_csv(Sheet sheet, const ExportRequest& request, const ByteSink& sink, Task& task);

/// Any array, column or sparse matrix, as a dense .npy that needs no pickle.
void write_npy(const Element& element, const std::string& path, const ByteSink& sink, Task& task);

/// A sparse matrix or a real 2-D array, in coordinate form.
void write_mtx(const Element& element, const ByteSink& sink, Task& task);

}  // namespace adata
