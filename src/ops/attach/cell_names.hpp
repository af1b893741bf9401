#pragma once

#include <string>
#include <string_view>

namespace adata {

/// A cell's name taken apart: `s1:AAACCTGAx`, `s1_AAACCTGA-1` and `AAACCTGA-1-s1` all have the
/// barcode AAACCTGA and the sample s1.
struct CellName {
  /// Its bases, or a long number. A name with neither, as of a plate's well, stands in whole for
  /// its barcode, less the `run:` and `.bam` that velocyto adds.
  std::string barcode;
  /// What stands before the barcode or else after it, less Cell Ranger's well number if there is
  /// more. It may be empty.
  std::string sample;
  /// Whether the sample is only a number after the barcode, which every file starts again at 1.
  bool is_numbered = false;
  /// What stands after the barcode.
  std::string suffix;
  /// Everything but the barcode. Cells that differ in it may be of different samples.
  std::string affixes;
};

CellName parse_cell_name(std::string_view name);

}  // namespace adata
