#include "formats/loom/scope/markers/markers.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "adata/views.hpp"
#include "core/text.hpp"
#include "model/columns.hpp"

namespace adata::scope {
namespace {

/// The field that holds each cluster's markers. Those of a user's own table are named after the
/// categories, if they all are, and else after the codes.
std::vector<std::string> fields_of_clusters(const Table& table, const Clustering& clustering) {
  if (clustering.old_id) return clustering.old_cluster_ids;
  const auto is_category = [&](const std::string& field) {
    return std::ranges::count(clustering.categories, field) > 0;
  };
  if (std::ranges::all_of(table.columns.names(), is_category)) return clustering.categories;
  return positions_as_names(std::ssize(clustering.categories))->read_all().strings();
}

Json describe_metric(const std::string& accessor, const Json& old_clustering) {
  Json metric{{"accessor", accessor}, {"name", accessor}, {"description", accessor}};
  for (const Json& old : objects_in(old_clustering, "clusterMarkerMetrics")) {
    if (as_text(member_of(old, "accessor")) != accessor) continue;
    for (const char* key : {"name", "description"}) {
      if (old.contains(key)) metric[key] = as_text(old[key]);
    }
  }
  return metric;
}

}  // namespace

Markers::Markers(Dataset& dataset, const Mapping& record, Summary& summary)
    : record_(record), summary_(summary) {
  for (const std::string& name : dataset.varm.names()) {
    if (name.starts_with(kMarkersPrefix)) elements_.set(name, dataset.varm.take(name).value());
  }
  for (const std::string& name : dataset.var.columns.names()) {
    if (!name.starts_with(kMarkersPrefix)) continue;
    dataset.var.columns.take(name);
    summary.left_out(Code::NameTaken, "var/" + name,
                     "SCope keeps such names for tables of markers");
  }
}

Named<Table> Markers::take(const Clustering& clustering, std::size_t id, const Json& old,
                           Json& entry) {
  const std::string owner = clustering.old_id.value_or(std::to_string(id));
  // A new clustering must not inherit the markers of a recorded one that had its id.
  if (!clustering.old_id && find_at(record_, {"clusterings", owner}) != nullptr) return {};
  const std::string mask = std::string(kMarkersPrefix) + owner;

  // The old order of the metrics is the order of the viewer's columns.
  std::vector<std::string> names{mask};
  for (const Json& metric : objects_in(old, "clusterMarkerMetrics")) {
    names.push_back(mask + "_" + as_text(member_of(metric, "accessor")));
  }
  for (const std::string& name : elements_.names()) {
    if (name.starts_with(mask + "_")) names.push_back(name);
  }
  Named<Table> found;
  for (const std::string& name : names) {
    if (const auto* table = find_as<Table>(elements_, name)) found.set(name, *table);
  }
  if (!found.contains(mask) || found.size() < 2) return {};

  Named<Table> tables;
  for (const auto& [name, table] : found) {
    elements_.take(name);
    const std::string ending = name.substr(mask.size());
    tables.set(std::string(kMarkersPrefix) + std::to_string(id) + ending,
               renumbered(table, name, clustering));
    if (owner != std::to_string(id)) {
      summary_.renamed("varm/" + name, fmt::format("row_attrs/{}{}{}", kMarkersPrefix, id, ending),
                       "SCope numbers clusterings by their position");
    }
    if (name != mask)
      entry["clusterMarkerMetrics"].push_back(describe_metric(ending.substr(1), old));
  }
  return tables;
}

Table Markers::renumbered(const Table& table, const std::string& name,
                          const Clustering& clustering) const {
  Mapping columns;
  for (const auto& [field, column] : table.columns) columns.set(canonical_id(field), column);

  Table result{table.index_name, table.index, {}};
  const std::vector<std::string> fields = fields_of_clusters(table, clustering);
  for (std::size_t cluster = 0; cluster < fields.size(); ++cluster) {
    const std::optional<Element> column = columns.take(canonical_id(fields[cluster]));
    ArrayPtr values = column ? as_plain_array(*column) : nullptr;
    if (!values || !is_real(values->dtype())) {
      // SCope needs a field for every cluster, and shows no metric where the mask is 0.
      values = in_memory(Values::zeros(DType::Int8, table.length()));
      summary_.warn(
          Code::Filled, "varm/" + name,
          "has nothing for the cluster " + clustering.categories[cluster] + ", which gets zeros");
    }
    result.columns.set(std::to_string(cluster), values);
    if (column && fields[cluster] != std::to_string(cluster))
      summary_.renamed("varm/" + name, "numbered by cluster", "SCope finds its columns by id");
  }
  if (!columns.empty()) {
    summary_.left_out(Code::PartlyKept, "varm/" + name,
                      "only the columns of clusters that are gone: " + list_names(columns.names()));
  }
  return result;
}

void Markers::leave_out_the_rest() const {
  for (const auto& element : elements_) {
    summary_.left_out(
        Code::NoPlace, "varm/" + element.name,
        "markers must be dataframes, a mask with at least one metric, of a clustering "
        "that is written; "
        "if its column was renamed, change its key in uns/scope/clusterings too");
  }
}

}  // namespace adata::scope
