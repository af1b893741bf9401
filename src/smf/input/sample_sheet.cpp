#include "smf/input/sample_sheet.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "core/text.hpp"
#include "model/columns.hpp"
#include "smf/input/barcodes.hpp"
#include "smf/layout/grouping.hpp"
#include "smf/layout/keys.hpp"
#include "smf/layout/molecules.hpp"
#include "validate/registry.hpp"

namespace adata::smf {
namespace {

/// A sheet may say which sample a barcode is, but not overwrite what was measured.
bool is_measured(const std::string& column) {
  for (const auto& stage : schema::builtin_registries().back().stages) {
    for (const schema::Key& key : stage.value.keys) {
      if (key.slot == "obs" && key.matches(column)) return column != layout::kSampleColumn;
    }
  }
  return false;
}

}  // namespace

SampleSheet::SampleSheet(const SampleOptions& options, const Task& task)
    : path_(options.sample_sheet) {
  if (path_.empty()) return;
  const std::string& asked = options.sample_sheet_column;
  const std::vector<std::string> keys =
      asked.empty() ? std::vector<std::string>{layout::kExperimentAndBarcodeColumn,
                                               layout::kBarcodeColumn, layout::kSampleColumn}
                    : std::vector{asked};
  const auto key_in = [&](const TextRow& row) {
    return std::ranges::find_if(keys,
                                [&](const std::string& key) { return row.find(key).has_value(); });
  };
  const auto table = read_table(path_, task, [&](const TextRow& row) {
    return key_in(row) != keys.end() && row.cells.size() > 1;
  });
  if (!table)
    throw Error(Code::Missing, {path_.string(), {}},
                "has no header with one of " + list_names(keys) + " and another column",
                "Name its key column with [[sample_sheet_column]]");
  key_column_ = *key_in(table->header);
  const std::size_t key_position = table->header.find(key_column_).value();
  const Index width = std::ssize(table->header.cells);

  for (Index i = 0; i < std::ssize(table->rows); ++i) {
    const TextRow& row = table->rows[i];
    const std::string key = row.cell(key_position);
    if (const Index* earlier = rows_.find(key);
        earlier != nullptr && table->rows[*earlier].cells != row.cells) {
      throw Error(Code::RepeatedNames, row_origin(path_, row.number),
                  fmt::format("'{}' has another row already", key), "Keep one of them");
    }
    if (std::ssize(row.cells) > width &&
        !TextRow{0, {row.cells.begin() + width, row.cells.end()}}.is_blank()) {
      throw Error(Code::BadValue, row_origin(path_, row.number), "has more cells than the header",
                  "Put quotes around text that holds the separator");
    }
    if (!key.empty()) rows_.set(key, i);
  }
  take_columns(*table, key_position);
}

void SampleSheet::take_columns(const TextTable& table, std::size_t key_position) {
  for (std::size_t column = 0; column < table.header.cells.size(); ++column) {
    std::vector<std::string> values;
    for (const TextRow& row : table.rows) values.push_back(row.cell(column));
    const std::string& written = table.header.cells[column];
    const std::string name = lower_case(written) == "sample" ? layout::kSampleColumn : written;
    if (column == key_position || (name.empty() && TextRow{0, values}.is_blank())) continue;
    if (name.empty() || columns_.contains(name) || is_measured(name)) {
      throw Error(Code::BadValue, row_origin(path_, table.header.number),
                  fmt::format("column {} cannot be called '{}'", column + 1, name),
                  "Give it a name of its own");
    }
    columns_.set(name, std::move(values));
  }
  // The sheets of MinKNOW and dorado call a sample's name its alias.
  if (const auto alias = table.header.find("alias"); alias && *alias != key_position) {
    aliases_ = *columns_.find(table.header.cells[*alias]);
    if (!columns_.contains(layout::kSampleColumn)) columns_.set(layout::kSampleColumn, aliases_);
  }
}

std::vector<std::optional<Index>> SampleSheet::match(const std::vector<std::string>& keys,
                                                     const Table& obs) const {
  const std::string column = lower_case(key_column_);
  const bool names_barcodes = column == "sample" || column == "barcode";
  std::map<std::string, Index> by_alias;
  for (Index row = 0; row < std::ssize(aliases_); ++row) by_alias.emplace(aliases_[row], row);
  // A bare number is never a barcode's: some sheets count their samples from 0.
  std::map<int, std::vector<Index>> by_number;
  for (const auto& [key, row] : rows_) {
    if (const auto number = barcode_number(key);
        number && lower_case(key).starts_with(kBarcodeWord))
      by_number[*number].push_back(row);
  }
  const std::vector<std::string> barcodes = read_texts(*obs.columns.find(layout::kBarcodeColumn));
  const std::vector<std::string> samples = read_texts(*obs.columns.find(layout::kSampleColumn));
  std::map<std::optional<int>, std::set<std::string>> samples_of_number;
  for (std::size_t i = 0; i < keys.size(); ++i)
    samples_of_number[barcode_number(barcodes[i])].insert(samples[i]);

  const auto row_of = [&](const std::string& key,
                          const std::string& barcode) -> std::optional<Index> {
    if (const Index* row = rows_.find(key)) return *row;
    if (!names_barcodes) return std::nullopt;
    if (const Index* row = rows_.find(barcode)) return *row;
    if (const auto alias = by_alias.find(barcode); alias != by_alias.end()) return alias->second;
    // Only if the number means one thing on both sides, or two plates would be pooled.
    const std::optional<int> number = barcode_number(barcode);
    const auto rows = number ? by_number.find(*number) : by_number.end();
    if (rows != by_number.end() && rows->second.size() == 1 &&
        samples_of_number[number].size() == 1)
      return rows->second.front();
    return std::nullopt;
  };
  std::vector<std::optional<Index>> rows;
  rows.reserve(keys.size());
  for (std::size_t i = 0; i < keys.size(); ++i) rows.push_back(row_of(keys[i], barcodes[i]));
  return rows;
}

void SampleSheet::apply(Table& obs, Summary& summary) const {
  if (path_.empty()) return;
  const std::vector<std::string> names = obs.columns.names();
  const auto name = obs.columns.contains(key_column_)
                        ? std::ranges::find(names, key_column_)
                        : std::ranges::find(names, lower_case(key_column_), lower_case);
  if (name == names.end())
    throw Error(Code::Missing, {path_.string(), key_column_}, "the reads have no such column",
                "Match on one of: " + list_names(names));

  const std::vector<std::string> keys = read_texts(*obs.columns.find(*name));
  const std::vector<std::optional<Index>> rows = match(keys, obs);
  std::set<std::string> unmatched;
  for (std::size_t i = 0; i < keys.size(); ++i) {
    if (!rows[i]) unmatched.insert(keys[i]);
  }
  const Index without_row =
      layout::read_molecules(obs).count_if([&](Index row) { return !rows[row]; });
  const std::string examples = list_names(
      {unmatched.begin(), std::next(unmatched.begin(), std::min<Index>(std::ssize(unmatched), 5))});
  if (std::ranges::none_of(rows, &std::optional<Index>::has_value))
    throw Error(Code::Unmatched, {path_.string(), key_column_}, "matches no read",
                "The reads have, for example: " + examples);
  if (!unmatched.empty())
    summary.warn(
        Code::Unmatched, path_.string(),
        fmt::format("has no row for {}, such as {}", counted(without_row, "read"), examples));

  for (const auto& [column, by_row] : columns_) {
    // Reads must have a sample, so one that the sheet does not give stays what it was.
    std::vector<std::string> values = column == layout::kSampleColumn
                                          ? read_texts(*obs.columns.find(column))
                                          : std::vector<std::string>(keys.size());
    for (std::size_t i = 0; i < keys.size(); ++i) {
      if (const std::optional<Index> row = rows[i]; row && !by_row[*row].empty())
        values[i] = by_row[*row];
    }
    obs.columns.set(column, categorical_of(values));
  }
  state_samples(obs, summary);
}

void state_samples(const Table& obs, Summary& summary) {
  std::map<std::string, Index> reads;
  const Molecules molecules = layout::read_molecules(obs);
  for (Index row = 0; const std::string& sample : layout::read_samples(obs)) {
    reads[sample] += molecules.first_row(row) == row ? 1 : 0;
    ++row;
  }
  std::vector<std::string> samples;
  samples.reserve(reads.size());
  for (const auto& [sample, count] : reads)
    samples.push_back(fmt::format("{} ({})", sample, with_commas(count)));
  summary.state("samples", list_names(samples));
}

}  // namespace adata::smf
