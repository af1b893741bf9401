#pragma once

#include <vector>

#include "core/file.hpp"
#include "formats/tenx/count_layouts.hpp"

namespace adata::tenx {

/// A matrix and the files of its names.
struct MtxFile {
  Path matrix;
  /// Empty for X.
  std::string layer;
  Path cells;
  Path features;
  const CountLayout* layout;
};

/// The files of one sample in one folder.
struct MtxSample {
  /// At least one. X comes first, or the file that the user chose.
  std::vector<MtxFile> matrices;
  /// These three are empty unless they are there. kb-python lists the features' symbols and the
  /// barcodes' prefixes line for line beside them, and simpleaf has a table of ids and symbols.
  Path symbols;
  Path cell_prefixes;
  Path symbol_table;
  /// What belongs to the sample by its name, whether it is listed above or not.
  std::vector<Path> own_files;
};

/// The folders that hold the matrices of `folder`: itself, the filtered or else the raw one within
/// it, or those of Solo.out's Gene and Velocyto. Empty if there is none.
std::vector<Path> matrix_folders(const Path& folder);

/// For a folder that has one sample, or for one matrix file among those of many.
MtxSample mtx_sample_at(const Path& path);

}  // namespace adata::tenx
