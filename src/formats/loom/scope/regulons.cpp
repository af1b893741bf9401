#include "formats/loom/scope/regulons.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "adata/views.hpp"
#include "core/text.hpp"
#include "formats/loom/scope/metadata.hpp"
#include "model/columns.hpp"

namespace adata::scope {
namespace {

using Respell = std::function<std::string(const std::string&)>;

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

/// MetaData's regulonThresholds as a dataframe by regulon, with NaN where a regulon lacks one of
/// allThresholds. Nothing if MetaData lists none.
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

/// The inverse, for a table that may have been edited. A row's `original` name finds its entry in
/// the old MetaData.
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
      if (name == kValue) {
        value = number;
      } else {
        entry[kAll][name] = number;
      }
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

using Renames = std::map<std::string, std::string>;

std::vector<Table*> regulon_tables(Dataset& dataset) {
  std::vector<Table*> tables;
  for (Mapping* slot : {&dataset.obsm, &dataset.varm}) {
    for (auto& [name, element] : *slot) {
      if (is_regulon_table(name, element)) tables.push_back(element.as<Table>());
    }
  }
  return tables;
}

/// One new name for each regulon across all tables. "A b" in one table and "A_b" in another are the
/// same regulon, as SCopeLoomR writes them; only within a table do they need telling apart.
Renames renames_for(const std::vector<Table*>& tables, const Respell& respell) {
  Renames renames;
  std::vector<std::set<std::string>> given(tables.size());
  for (const Table* table : tables) {
    for (const std::string& name : table->columns.names()) {
      if (respell(name) == name || renames.contains(name)) continue;
      const auto is_taken = [&](const std::string& candidate) {
        for (std::size_t i = 0; i < tables.size(); ++i) {
          const Mapping& columns = tables[i]->columns;
          if (columns.contains(name) &&
              (columns.contains(candidate) || given[i].contains(candidate)))
            return true;
        }
        return false;
      };
      const std::string& chosen = renames[name] = unique_name(respell(name), is_taken);
      for (std::size_t i = 0; i < tables.size(); ++i) {
        if (tables[i]->columns.contains(name)) given[i].insert(chosen);
      }
    }
  }
  return renames;
}

/// Renames the columns of every regulon table, and returns the function that gives any name's new
/// form.
Respell rename_regulons(Dataset& dataset, const Respell& respell) {
  const std::vector<Table*> tables = regulon_tables(dataset);
  Respell renamed = [respell, renames = renames_for(tables, respell)](const std::string& name) {
    const auto found = renames.find(name);
    return found != renames.end() ? found->second : respell(name);
  };
  for (Table* table : tables) {
    for (auto& [name, column] : std::exchange(table->columns, {}))
      table->columns.set(renamed(name), std::move(column));
  }
  return renamed;
}

std::set<std::string> regulon_names(Dataset& dataset) {
  std::set<std::string> names;
  for (const Table* table : regulon_tables(dataset)) {
    for (const auto& column : table->columns) names.insert(column.name);
  }
  return names;
}

void warn_of_renames(const std::vector<std::string>& names, const Respell& renamed,
                     const char* character, Summary& summary) {
  if (names.empty()) return;
  summary.warn(
      Code::NameTaken, "regulons",
      fmt::format("{} is replaced in {}: {} is now {}", character,
                  counted(std::ssize(names), "name"), names.front(), renamed(names.front())));
}

void check_masks(const Dataset& dataset, Json& metadata, Summary& summary) {
  bool has_occurrences = false;
  for (const std::string kind : {"", "Motif", "Track"}) {
    const auto has = [&](const Mapping& slot, const char* name) {
      return find_as<Table>(slot, kind + name) != nullptr;
    };
    has_occurrences = has_occurrences || has(dataset.varm, "RegulonGeneOccurrences");
    if (has(dataset.obsm, "RegulonsAUC") && !has(dataset.varm, "Regulons")) {
      summary.warn(Code::Missing, "obsm/" + kind + "RegulonsAUC",
                   "SCope cannot search these without varm/" + kind + "Regulons");
    }
  }
  if (!has_occurrences && metadata.erase("regulonSettings") > 0) {
    summary.left_out(Code::PartlyKept, "uns/scope/metadata",
                     "only regulonSettings, which need a RegulonGeneOccurrences table");
  }
}

}  // namespace

bool is_regulon_table(const std::string& name, const Element& element) {
  return element.as<Table>() != nullptr && name.find("Regulon") != std::string::npos;
}

Index import_regulons(Dataset& dataset, const Json& metadata, Mapping& record, Summary& summary) {
  const std::set<std::string> originals = regulon_names(dataset);
  const Respell renamed =
      rename_regulons(dataset, [](const std::string& name) { return replace_all(name, '/', '_'); });
  std::vector<std::string> changed;
  for (const std::string& name : originals) {
    if (renamed(name) == name) continue;
    changed.push_back(name);
    mapping_at(record, "renamed_regulons").set(renamed(name), text_scalar(name));
  }
  warn_of_renames(changed, renamed, "'/'", summary);
  if (auto thresholds = thresholds_table(metadata, renamed))
    record.set("regulon_thresholds", std::move(*thresholds));

  const auto count_in = [](const Mapping& slot, std::string_view ending) {
    Index count = 0;
    for (const auto& [name, element] : slot) {
      if (is_regulon_table(name, element) && name.ends_with(ending))
        count += shape_of(element).value()[1];
    }
    return count;
  };
  return std::max(count_in(dataset.obsm, "AUC"), count_in(dataset.varm, "Regulons"));
}

void export_regulons(Dataset& dataset, const Mapping& record, Json& metadata, Summary& summary) {
  const Respell original = [&](const std::string& name) {
    return text_at(record, {"renamed_regulons", name}).value_or(name);
  };
  std::vector<std::string> spaced;
  for (const std::string& name : regulon_names(dataset)) {
    if (name.find(' ') != std::string::npos) spaced.push_back(name);
  }
  const Respell renamed = rename_regulons(
      dataset, [&](const std::string& name) { return replace_all(original(name), ' ', '_'); });
  warn_of_renames(spaced, renamed, "the space, which hides targets in SCope,", summary);

  const auto* thresholds = find_as<Table>(record, "regulon_thresholds");
  if (thresholds != nullptr || metadata.contains("regulonThresholds")) {
    metadata["regulonThresholds"] =
        thresholds != nullptr ? thresholds_json(*thresholds, metadata, original, renamed, summary)
                              : Json::array();
  }
  check_masks(dataset, metadata, summary);
}

}  // namespace adata::scope
