#pragma once

#include <set>
#include <vector>

#include "adata/summary.hpp"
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

/// Tells the files of an input that were read from those that were not.
class UnreadFiles {
 public:
  /// Notes that the file is dealt with, and returns it.
  const Path& take(const Path& file);

  /// Notes each of these that was not taken as left out, but for hidden ones. A folder is named
  /// as a whole, unless something was taken from it.
  void leave_out_among(const std::vector<Path>& candidates, Summary& summary) const;

 private:
  /// With every folder above them.
  std::set<Path> taken_;
};

}  // namespace adata::tenx
