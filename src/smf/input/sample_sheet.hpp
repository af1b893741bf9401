#pragma once

#include "io/typed_text.hpp"
#include "smf/input/settings.hpp"

namespace adata::smf {

inline constexpr Setting kSampleSheet{"sample_sheet_path", "--sample-sheet", Setting::Kind::Text,
                                      "", "A CSV whose columns are added to obs"};
inline constexpr Setting kSampleSheetColumn{
    "sample_sheet_mapping_column", "--sample-sheet-column", Setting::Kind::Text, "",
    "The column to match on (default: Experiment_name_and_barcode, Barcode or Sample)"};

/// A sheet is read before the long work, and applied after it.
class SampleSheet {
 public:
  /// Does nothing if the settings name no sheet.
  explicit SampleSheet(const Settings& settings);

  /// Adds the other columns as categoricals. Reads without a row get missing values; if none has
  /// one, that is an error.
  void apply(Table& obs, Summary& summary) const;

  /// None or one.
  std::vector<Path> files() const {
    return path_.empty() ? std::vector<Path>() : std::vector{path_};
  }

 private:
  void take_columns(const TypedTable& table, std::size_t key_position);

  /// Each read's row: that of its key, or else of its barcode in another spelling.
  std::vector<std::optional<Index>> match(const std::vector<std::string>& keys,
                                          const Table& obs) const;

  Path path_;
  std::string key_column_;
  /// Each key's row.
  Named<Index> rows_;
  Named<std::vector<std::string>> columns_;
  std::vector<std::string> aliases_;
};

}  // namespace adata::smf
