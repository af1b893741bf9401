#pragma once

#include "adata/element.hpp"
#include "adata/smf_options.hpp"
#include "io/text_table.hpp"

namespace adata::smf {

/// A sheet is read before the long work, and applied after it.
class SampleSheet {
 public:
  /// Does nothing if the options name no sheet.
  SampleSheet(const SampleOptions& options, const Task& task);

  /// Adds the other columns as categoricals. Reads without a row get missing values; if none has
  /// one, that is an error.
  void apply(Table& obs, Summary& summary) const;

  /// None or one.
  std::vector<Path> files() const {
    return path_.empty() ? std::vector<Path>() : std::vector{path_};
  }

 private:
  void take_columns(const TextTable& table, std::size_t key_position);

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

/// Puts each sample and its number of reads in the summary.
void state_samples(const Table& obs, Summary& summary);

}  // namespace adata::smf
