#include "formats/loom/scope/regulons.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "adata/views.hpp"
#include "core/text.hpp"
#include "formats/loom/scope/thresholds.hpp"

namespace adata::scope {
namespace {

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
