#include "adata/smf/input/sample_sheet.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "adata/formats/text/typed_text.hpp"
#include "adata/model/array_views.hpp"
#include "adata/model/columns.hpp"
#include "adata/schema/registry.hpp"

namespace adata::smf {
namespace {

/// A sheet may say which sample a barcode is, but not overwrite what was measured.
bool is_measured(const std::string& column) {
  for (const auto& stage : schema::builtin_registries().back().stages) {
    for (const schema::Key& key : stage.value.keys) {
      if (key.slot == "obs" && key.matches(column)) return column != "Sample";
    }
  }
  return false;
}

}  // namespace

SampleSheet::SampleSheet(const Settings& settings) : path_(settings.text(kSampleSheet.name)) {
  if (path_.empty()) return;
  const std::string asked = settings.text(kSampleSheetColumn.name);
  const std::vector<std::string> keys =
      asked.empty() ? std::vector<std::string>{"Experiment_name_and_barcode", "Barcode", "Sample"}
                    : std::vector{asked};
  const auto key_in = [&](const TypedRow& row) {
    return std::ranges::find_if(keys,
                                [&](const std::string& key) { return row.find(key).has_value(); });
  };
  const auto table = read_typed_table(path_, [&](const TypedRow& row) {
    return key_in(row) != keys.end() && row.cells.size() > 1;
  });
  if (!table)
    throw Error({path_.string(), {}},
                "has no header with one of " + list_names(keys) + " and another column",
                "Name its key column with --sample-sheet-column");
  key_column_ = *key_in(table->header);
  const std::size_t key_position = table->header.find(key_column_).value();

  for (Index i = 0; i < std::ssize(table->rows); ++i) {
    const TypedRow& row = table->rows[i];
    const std::string key = row.cell(key_position);
    if (const Index* earlier = rows_.find(key);
        earlier != nullptr && table->rows[*earlier].cells != row.cells) {
      throw Error(row_origin(path_, row.number), fmt::format("'{}' has another row already", key),
                  "Keep one of them");
    }
    if (!TypedRow{
            0,
            {row.cells.begin() + std::min(std::ssize(row.cells), std::ssize(table->header.cells)),
             row.cells.end()}}
             .is_blank()) {
      throw Error(row_origin(path_, row.number), "has more cells than the header",
                  "Put quotes around text that holds the separator");
    }
    if (!key.empty()) rows_.set(key, i);
  }
  for (std::size_t column = 0; column < table->header.cells.size(); ++column) {
    std::vector<std::string> values;
    for (const TypedRow& row : table->rows) values.push_back(row.cell(column));
    const std::string& written = table->header.cells[column];
    const std::string name = lower_case(written) == "sample" ? "Sample" : written;
    if (column == key_position || (name.empty() && TypedRow{0, values}.is_blank())) continue;
    if (name.empty() || columns_.contains(name) || is_measured(name)) {
      throw Error(row_origin(path_, table->header.number),
                  fmt::format("column {} cannot be called '{}'", column + 1, name),
                  "Give it a name of its own");
    }
    columns_.set(name, std::move(values));
  }
}

void SampleSheet::apply(Table& obs, Report& report) const {
  if (path_.empty()) return;
  const std::vector<std::string> names = obs.columns.names();
  const auto name = obs.columns.contains(key_column_)
                        ? std::ranges::find(names, key_column_)
                        : std::ranges::find(names, lower_case(key_column_), lower_case);
  if (name == names.end())
    throw Error({path_.string(), key_column_}, "the reads have no such column",
                "Match on one of: " + list_names(names));

  const std::vector<std::string> keys = read_texts(*obs.columns.find(*name));
  std::set<std::string> unmatched;
  Index matched = 0;
  for (const std::string& key : keys)
    rows_.contains(key) ? ++matched : unmatched.insert(key).second;
  const std::string examples = list_names(
      {unmatched.begin(), std::next(unmatched.begin(), std::min<Index>(std::ssize(unmatched), 5))});
  if (matched == 0)
    throw Error({path_.string(), key_column_}, "matches no read",
                "The reads have, for example: " + examples);
  if (!unmatched.empty())
    report.warn(path_.string(), fmt::format("has no row for {}, such as {}",
                                            counted(std::ssize(keys) - matched, "read"), examples));

  for (const auto& [column, by_row] : columns_) {
    // Reads must have a sample, so one that the sheet does not give stays what it was.
    std::vector<std::string> values = column == "Sample" ? read_texts(*obs.columns.find(column))
                                                         : std::vector<std::string>(keys.size());
    for (std::size_t i = 0; i < keys.size(); ++i) {
      if (const Index* row = rows_.find(keys[i]); row != nullptr && !by_row[*row].empty())
        values[i] = by_row[*row];
    }
    obs.columns.set(column, categorical_of(values));
  }
}

}  // namespace adata::smf
