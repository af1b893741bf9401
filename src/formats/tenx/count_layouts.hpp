#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "adata/sparse.hpp"

// How each counting tool names its Matrix Market files, and where it puts them. To read another
// tool's, add rows to the tables in count_layouts.cpp.
namespace adata::tenx {

using Words = std::vector<std::string_view>;

/// A file's name is a word from here, in any letter case, amid text that names the sample:
/// GSM1_matrix.mtx goes with GSM1_barcodes.tsv.
struct CountLayout {
  struct Matrix {
    /// The empty word stands at the end of every name.
    std::string_view word;
    /// Empty for X.
    std::string_view layer;
  };

  std::vector<Matrix> matrices;
  /// The files of names. A leading * stands for the matrix's word.
  Words cells;
  Words features;
  /// The extension that the files of names must have. Empty if any will do.
  std::string_view extension;
  /// The axis that has the cells, unless the names fit only the other way round.
  Axis cell_axis;
  /// The type of all features, if the layout implies one.
  std::string_view feature_type;
  /// A table of ids and symbols, in the matrix's folder or the one above.
  std::string_view symbol_table;
};

/// Of layouts that fit equally well, the earlier counts.
std::span<const CountLayout> count_layouts();

/// Folders within a tool's output that hold a matrix, the preferred first.
const Words& matrix_subfolders();

/// The same for the kinds of counts in a Solo.out, each of which has such folders.
const Words& solo_subfolders();

/// For a sample that has only layers, X is the sum of the first of these sets that it has whole.
std::span<const Words> layers_that_make_x();

}  // namespace adata::tenx
