#pragma once

#include <optional>

#include "adata/base/file.hpp"
#include "adata/base/named.hpp"

namespace adata::tenx {

/// The files of one sample in one folder.
struct MtxFiles {
  /// Empty if there are only layers.
  Path matrix;
  /// STARsolo's spliced, unspliced and ambiguous.
  Named<Path> layers;
  Path barcodes;
  Path features;
};

/// The folders that hold the matrices of `path`: itself, the filtered or else the raw one within
/// it, or those of Solo.out's Gene and Velocyto. Empty if there is none.
std::vector<Path> matrix_folders(const Path& folder);

/// For a folder that has one sample, or for one matrix file among those of many.
MtxFiles mtx_files_at(const Path& path);

}  // namespace adata::tenx
