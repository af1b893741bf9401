#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace adata {

/// A cell's name taken apart: `s1:AAACCTGAx`, `s1_AAACCTGA-1` and `AAACCTGA-1-s1` all have the
/// barcode AAACCTGA and the sample s1.
struct CellName {
  /// Its bases, or a long number. A name with neither, as of a plate's well, stands in whole for
  /// its barcode, less the `run:`, and the `.bam` or `x`, that velocyto adds.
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

/// Whether the cells have numbers for barcodes, as BD Rhapsody's and Baysor's do.
bool are_numbered(const std::vector<std::string>& names);

/// Reads names such as `s1_101` and `101-1` as a number and a sample. Alone they could as well be
/// names in their own right, so it is for cells whose counterparts `are_numbered`.
class NumberedCellNames {
 public:
  /// Of several numbers in a name, the barcode is the one that varies most among `names`.
  explicit NumberedCellNames(const std::vector<std::string>& names);

  CellName parse(std::string_view name) const;

 private:
  /// Which of a name's numbers is the barcode. Negative: from the end.
  int place_ = -1;
};

}  // namespace adata
