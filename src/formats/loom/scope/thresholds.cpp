#include "formats/loom/scope/thresholds.hpp"

#include <cmath>
#include <map>

#include "adata/views.hpp"
#include "core/text.hpp"
#include "model/columns.hpp"

namespace adata::scope {
namespace {

constexpr const char* kValue = "defaultThresholdValue";
constexpr const char* kName = "defaultThresholdName";
constexpr const char* kMotif = "motifData";
constexpr const char* kAll = "allThresholds";
constexpr const char* kTablePath = "uns/scope/regulon_thresholds";

/// An edited table, read into memory.
struct ThresholdColumns {
  Named<Values> numbers;
  Named<Values> texts;

  ThresholdColumns(const Table& table, Summary& summary) {
    for (const auto& [name, column] : table.columns) {
      const ArrayPtr values = as_plain_array(column);
      if (values && (name == kName || name == kMotif)) {
        texts.set(name, to_text(values->read_all()));
      } else if (values && is_real(values->dtype())) {
        numbers.set(name, cast(values->read_all(), DType::Float64));
      } else {
        summary.left_out(Code::NoPlace, join_path(kTablePath, name),
                         "a threshold must be a number");
      }
    }
  }

  std::string text(const char* column, Index row) const {
    const Values* values = texts.find(column);
    return values != nullptr ? values->strings()[row] : "";
  }
};

/// SCope shows the threshold that the default's name picks, so the two must agree. Whichever of
/// them was edited wins.
void settle_default(Json& entry, std::optional<double> value, std::string name, const Json& old) {
  Json& all = entry[kAll];
  if (name.empty()) name = value || all.empty() ? "default" : all.begin().key();
  const std::optional<double> named = as_number(member_of(all, name));
  const bool value_edited = value != as_number(member_of(old, kValue));
  const bool choice_edited =
      named != as_number(member_of(member_of(old, kAll), as_text(member_of(old, kName))));
  if (value && (value_edited || !named)) {
    all[name] = *value;
  } else if (named && (choice_edited || !value)) {
    value = named;
  }
  entry[kValue] = value ? Json(*value) : Json();
  entry[kName] = name;
}

}  // namespace

std::optional<Table> thresholds_table(const Json& metadata, const Respell& renamed) {
  const std::vector<Json> entries = objects_in(metadata, "regulonThresholds");
  if (entries.empty()) return std::nullopt;
  const auto texts = [&](const char* key) {
    std::vector<std::string> column;
    column.reserve(entries.size());
    for (const Json& entry : entries) column.push_back(as_text(member_of(entry, key)));
    return column;
  };
  std::vector<std::string> regulons = texts("regulon");
  for (std::string& regulon : regulons) regulon = renamed(regulon);

  Named<std::vector<double>> numbers;
  const auto set = [&](const std::string& column, std::size_t row, const Json& value) {
    if (!numbers.contains(column)) numbers.set(column, std::vector<double>(entries.size(), NAN));
    (*numbers.find(column))[row] = as_number(value).value_or(NAN);
  };
  for (std::size_t row = 0; row < entries.size(); ++row) {
    set(kValue, row, member_of(entries[row], kValue));
    const Json& all = member_of(entries[row], kAll);
    if (!all.is_object()) continue;
    for (const auto& item : all.items()) set(item.key(), row, item.value());
  }

  Table table{"regulon", text_list(std::move(regulons)), {}};
  const auto column_of = [](const std::vector<double>& column) {
    return in_memory(Values::of(DType::Float64, column));
  };
  table.columns.set(kValue, column_of(numbers.take(kValue).value()));
  table.columns.set(kName, text_list(texts(kName)));
  table.columns.set(kMotif, text_list(texts(kMotif)));
  for (const auto& [name, column] : numbers)
    table.columns.set(table.columns.free_name(name), column_of(column));
  return table;
}

Json thresholds_json(const Table& table, const Json& metadata, const Respell& original,
                     const Respell& renamed, Summary& summary) {
  std::map<std::string, Json> old_entries;
  for (Json& entry : objects_in(metadata, "regulonThresholds")) {
    const std::string regulon = as_text(member_of(entry, "regulon"));
    old_entries.emplace(regulon, std::move(entry));
  }
  const ThresholdColumns columns(table, summary);
  const Values regulons = to_text(table.index->read_all());

  Json entries = Json::array();
  for (Index row = 0; row < table.length(); ++row) {
    const std::string& regulon = regulons.strings()[row];
    const Json& old = old_entries[original(regulon)];
    Json entry = old.is_object() ? old : Json::object();
    entry["regulon"] = renamed(regulon);
    entry[kAll] = Json::object();
    std::optional<double> value;
    for (const auto& [name, column] : columns.numbers) {
      const double number = column.as<double>()[row];
      if (!std::isfinite(number)) continue;
      if (name == kValue) value = number;
      if (name != kValue) entry[kAll][name] = number;
    }
    settle_default(entry, value, columns.text(kName, row), old);
    if (const std::string motif = columns.text(kMotif, row);
        !motif.empty() || entry.contains(kMotif))
      entry[kMotif] = motif;

    if (entry[kValue].is_null()) {
      summary.left_out(Code::NoPlace, join_path(kTablePath, regulon),
                       "it has no default threshold");
    } else {
      entries.push_back(std::move(entry));
    }
  }
  return entries;
}

}  // namespace adata::scope
