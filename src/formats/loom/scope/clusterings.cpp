#include "formats/loom/scope/clusterings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "adata/error.hpp"
#include "adata/views.hpp"
#include "core/text.hpp"
#include "model/columns.hpp"
#include "store/hdf5/hdf5.hpp"

namespace adata::scope {
namespace {

struct ById {
  bool operator()(const std::string& a, const std::string& b) const { return id_less(a, b); }
};

/// Each cluster's description, by id in order.
using Clusters = std::map<std::string, std::string, ById>;

Clusters described_clusters(const Json& clustering) {
  Clusters clusters;
  for (const Json& cluster : objects_in(clustering, "clusters")) {
    const std::string id = id_of(cluster);
    const std::string description = as_text(member_of(cluster, "description"));
    if (!id.empty()) clusters.emplace(id, description.empty() ? id : description);
  }
  return clusters;
}

bool means_unassigned(const std::string& id) { return id == "-1" || id == "nan" || id.empty(); }

/// Descriptions may repeat, but categories may not.
std::vector<std::string> distinct_descriptions(const Clusters& clusters, const std::string& column,
                                               Summary& summary) {
  std::set<std::string> all;
  for (const auto& cluster : clusters) all.insert(cluster.second);
  std::set<std::string> used;
  std::map<std::string, int> repeats;
  std::vector<std::string> categories;
  for (const auto& [id, description] : clusters) {
    std::string category = description;
    while (used.contains(category) || (category != description && all.contains(category))) {
      category = fmt::format("{}_{}", description, ++repeats[description]);
    }
    if (category != description) {
      summary.renamed(fmt::format("obs/{}: cluster {}", column, id), category,
                      "another has its description");
    }
    used.insert(category);
    categories.push_back(std::move(category));
  }
  return categories;
}

Mapping import_clustering(const ArrayPtr& stored, const Json& described, const std::string& column,
                          bool metadata_only, Table& obs, Summary& summary) {
  const ArrayPtr values = to_text(stored);
  std::map<std::string, Index> found;
  Clusters clusters = described_clusters(described);
  const bool by_ids_found = clusters.empty();
  if (by_ids_found || !metadata_only) {
    for_each_block(*values, [&](Range, const Values& block) {
      for (const std::string& value : block.strings()) ++found[value];
    });
  }
  for (const auto& value : found) {
    const std::string id = canonical_id(value.first);
    if (by_ids_found && !means_unassigned(id)) clusters.emplace(id, id);
  }

  std::vector<std::string> ids;
  for (const auto& cluster : clusters) ids.push_back(cluster.first);
  Index undescribed = 0;
  std::map<std::string, std::int64_t> codes;
  for (const auto& [value, count] : found) {
    const std::string id = canonical_id(value);
    const bool known = clusters.contains(id);
    codes[value] = known ? std::ranges::lower_bound(ids, id, id_less) - ids.begin() : -1;
    undescribed += known || means_unassigned(id) ? 0 : count;
  }
  if (undescribed > 0) {
    summary.left_out(Code::PartlyKept, "obs/" + column,
                     "only the ids of " + counted(undescribed, "cell") +
                         " in clusters that MetaData lacks, now missing");
  }
  const ArrayPtr categories = text_list(distinct_descriptions(clusters, column, summary));
  obs.columns.set(column,
                  Categorical{coded(values, std::move(codes), categories->length()), categories});
  return {{"key", text_scalar(column)},
          {"cluster_ids", text_list(std::move(ids))},
          {"categories", categories}};
}

/// Nothing, and the reason, if SCope could not show the column as a clustering.
std::optional<Clustering> as_clustering(const Table& obs, const std::string& column,
                                        std::string& reason) {
  const auto* values = find_as<Categorical>(obs.columns, column);
  reason = !obs.columns.contains(column) ? "does not exist" : "is not categorical";
  if (values == nullptr) return std::nullopt;
  reason = "has no cell in any cluster";
  if (count_missing(*values) == obs.length()) return std::nullopt;
  return Clustering{column, column, *values, read_texts(values->categories)};
}

Json colours_for(const std::vector<std::optional<std::size_t>>& old_positions,
                 const Json& old_colours) {
  Json colours = Json::array();
  for (const auto& position : old_positions) {
    if (!position || !old_colours.is_array() || *position >= old_colours.size()) return nullptr;
    colours.push_back(old_colours[*position]);
  }
  return colours;
}

}  // namespace

Index import_clusterings(Dataset& dataset, const Json& metadata, bool metadata_only,
                         Mapping& record, Summary& summary) {
  Mapping& recorded = mapping_at(record, "clusterings");
  if (find_as<Table>(dataset.obsm, "Clusterings") == nullptr) return 0;
  const Element table = dataset.obsm.take("Clusterings").value();
  for (const auto& [field, column] : table.as<Table>()->columns) {
    const std::string id = recorded.free_name(canonical_id(field));
    const Json described = object_with_id(metadata, "clusterings", id);
    std::string name = as_text(member_of(described, "name"));
    if (name.empty()) name = "clustering_" + id;
    const std::string key = unique_name(hdf5_name_for(name), [&](const std::string& candidate) {
      return dataset.obs.columns.contains(candidate) || candidate == dataset.obs.index_name ||
             candidate == "_index";
    });
    if (key != name)
      summary.renamed("clustering " + name, "obs/" + key, "its name is taken or cannot be stored");
    Mapping entry = import_clustering(as_plain_array(column), described, key, metadata_only,
                                      dataset.obs, summary);
    entry.set("name", text_scalar(name));
    if (!metadata_only)
      record_witnesses(dataset.obs.index, *find_as<Categorical>(dataset.obs.columns, key), entry);
    recorded.set(id, std::move(entry));
  }
  return static_cast<Index>(recorded.size());
}

std::vector<Clustering> take_clusterings(Table& obs, const Mapping& record,
                                         const std::vector<std::string>& named, Summary& summary) {
  std::vector<Clustering> clusterings;
  std::string reason;
  const Mapping& recorded = members_at(record, "clusterings");
  std::vector<std::string> ids = recorded.names();
  std::ranges::sort(ids, id_less);
  for (const std::string& id : ids) {
    const std::string column = text_at(recorded, {id, "key"}).value_or("");
    std::optional<Clustering> clustering = as_clustering(obs, column, reason);
    if (!clustering) {
      summary.warn(Code::Retyped, "obs/" + column, "was a clustering, but " + reason);
      continue;
    }
    clustering->name = text_at(recorded, {id, "name"}).value_or(column);
    clustering->old_id = id;
    clustering->old_cluster_ids =
        follow_clusters(members_at(recorded, id), obs.index, clustering->values);
    clusterings.push_back(std::move(*clustering));
  }
  for (const std::string& column : named) {
    if (std::ranges::count(clusterings, column, &Clustering::column) > 0) continue;
    std::optional<Clustering> clustering = as_clustering(obs, column, reason);
    if (!clustering) {
      std::vector<std::string> choices = obs.columns.names();
      std::erase_if(choices, [&](const std::string& name) {
        return find_as<Categorical>(obs.columns, name) == nullptr;
      });
      throw Error(Code::WrongType, {{}, "obs/" + column}, reason + ", so it cannot be a clustering",
                  "The categorical columns are: " + list_names(choices));
    }
    clusterings.push_back(std::move(*clustering));
  }
  for (const Clustering& clustering : clusterings) obs.columns.take(clustering.column);
  return clusterings;
}

Json describe_clustering(const Clustering& clustering, std::size_t id, const Json& old,
                         Summary& summary) {
  const std::vector<Json> old_clusters = objects_in(old, "clusters");
  std::map<std::string, std::size_t> position_by_id;
  for (std::size_t i = 0; i < old_clusters.size(); ++i) {
    position_by_id.emplace(id_of(old_clusters[i]), i);
  }
  // A suffix that only made a category distinct is taken off again.
  Summary unheard;
  const Clusters descriptions = described_clusters(old);
  const std::vector<std::string> imported = distinct_descriptions(descriptions, {}, unheard);
  std::map<std::string, std::string> description_of;
  auto category = imported.begin();
  for (const auto& cluster : descriptions) description_of[*category++] = cluster.second;

  Json clusters = Json::array();
  std::vector<std::optional<std::size_t>> old_positions(clustering.categories.size());
  for (std::size_t i = 0; i < clustering.categories.size(); ++i) {
    const std::string& name = clustering.categories[i];
    Json cluster{{"id", i}, {"description", description_of.emplace(name, name).first->second}};
    if (clustering.old_id && position_by_id.contains(clustering.old_cluster_ids[i])) {
      old_positions[i] = position_by_id[clustering.old_cluster_ids[i]];
      carry_over(old_clusters[*old_positions[i]], cluster, {"cell_type_annotation"}, summary);
    }
    clusters.push_back(std::move(cluster));
  }

  if (clustering.values.ordered || clustering.values.categories->dtype() != DType::String) {
    summary.warn(Code::Retyped, "obs/" + clustering.column,
                 "as a clustering, its categories become text and are not ordered");
  }
  if (std::ranges::count(clustering.categories, "") > 0)
    summary.warn(Code::Retyped, "obs/" + clustering.column,
                 "its category without a name is read back as the cluster's id");
  const std::string group = as_text(member_of(old, "group"));
  Json entry{{"id", id},
             {"group", group.empty() ? "Clusterings" : group},
             {"name", clustering.name},
             {"clusters", clusters}};
  carry_over(old, entry, {"clusterColors", "clusterMarkerMetrics"}, summary);
  entry.erase("clusterMarkerMetrics");
  if (entry.contains("clusterColors"))
    entry["clusterColors"] = colours_for(old_positions, entry["clusterColors"]);
  if (member_of(entry, "clusterColors").is_null() && entry.erase("clusterColors") > 0) {
    summary.left_out(Code::PartlyKept, "obs/" + clustering.column,
                     "only its colours in SCope, as some clusters have none");
  }
  return entry;
}

}  // namespace adata::scope
