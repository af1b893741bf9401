#include "formats/anndata/legacy_layout.hpp"

#include "formats/anndata/category_codes.hpp"
#include "model/columns.hpp"

namespace adata::anndata {
namespace {

/// obs and var shared one list for a column name, so a column takes it only if all its codes fit.
bool apply_categories(Table& table, const std::string& name, const ArrayPtr& categories,
                      const Origin& origin) {
  const auto* codes = find_as<ArrayPtr>(table.columns, name);
  if (codes == nullptr || !is_integer((*codes)->dtype()) || categories->rank() > 1) return false;
  const auto out_of_range = [&](std::int64_t code) {
    return code < -1 || code >= categories->length();
  };
  if (any_value<std::int64_t>(**codes, DType::Int64, out_of_range)) return false;
  table.columns.set(name, make_categorical(*codes, categories, false, origin));
  return true;
}

}  // namespace

Table table_from_records(const Records& records) {
  Table table;
  for (const auto& [name, field] : records.fields) {
    if (field->rank() != 1) throw damaged("has the column " + name + ", which is not a list");
    if (table.index) {
      table.columns.set(name, field);
    } else {
      table = {name, field, {}};
    }
  }
  if (!table.index) throw damaged("has no index");
  return table;
}

Mapping mapping_from_records(const Records& records) {
  Mapping mapping;
  for (const auto& [name, field] : records.fields) mapping.set(name, field);
  return mapping;
}

void apply_categories_from_uns(Dataset& dataset, const Origin& file) {
  constexpr std::string_view kSuffix = "_categories";
  for (const std::string& key : dataset.uns.names()) {
    const auto* categories = find_as<ArrayPtr>(dataset.uns, key);
    if (!key.ends_with(kSuffix) || categories == nullptr) continue;
    const std::string column = key.substr(0, key.size() - kSuffix.size());
    const bool in_obs =
        apply_categories(dataset.obs, column, *categories, {file.file, "obs/" + column});
    const bool in_var =
        apply_categories(dataset.var, column, *categories, {file.file, "var/" + column});
    if (in_obs || in_var) dataset.uns.take(key);
  }
}

void move_neighbour_graphs(Dataset& dataset, Summary& summary) {
  if (find_as<Mapping>(dataset.uns, "neighbors") == nullptr) return;
  Mapping& neighbours = mapping_at(dataset.uns, "neighbors");
  for (const std::string name : {"distances", "connectivities"}) {
    const Element* graph = neighbours.find(name);
    const Shape square(2, dataset.obs.length());
    if (graph == nullptr || !dtype_of(*graph) || shape_of(*graph) != square ||
        dataset.obsp.contains(name))
      continue;
    dataset.obsp.set(name, neighbours.take(name).value());
    summary.renamed("uns/neighbors/" + name, "obsp/" + name, "anndata reads it so");
  }
}

}  // namespace adata::anndata
