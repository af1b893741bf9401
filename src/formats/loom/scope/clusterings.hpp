#pragma once

#include "adata/dataset.hpp"
#include "formats/loom/scope/metadata.hpp"

namespace adata::scope {

/// Turns the table Clusterings into categorical columns, and adds `clusterings` to `record`.
/// Returns how many there are.
Index import_clusterings(Dataset& dataset, const Json& metadata, bool metadata_only,
                         Mapping& record, Summary& summary);

/// An obs column on its way to becoming a clustering. Its id is its position among them.
struct Clustering {
  std::string column;
  std::string name;
  Categorical values;
  std::vector<std::string> categories;
  /// For one that came from SCope: its id there, and each category's, which is empty if that is
  /// new.
  std::optional<std::string> old_id;
  std::vector<std::string> old_cluster_ids;
};

/// The recorded clusterings and then those `named`, taken out of obs. Refuses one that is named and
/// is not categorical.
std::vector<Clustering> take_clusterings(Table& obs, const Mapping& record,
                                         const std::vector<std::string>& named, Summary& summary);

/// Its entry in MetaData, less the marker metrics, with what `old` says of its clusters.
Json describe_clustering(const Clustering& clustering, std::size_t id, const Json& old,
                         Summary& summary);

// Between import and export, users rename, reorder, subset and recompute their clusters. A label
// says little about which cluster a category is, so a few cells of each are recorded as its
// witnesses.

/// Adds the witnesses to a clustering's record.
void record_witnesses(const ArrayPtr& cell_names, const Categorical& clusters, Mapping& record);

/// For each category, the id of the recorded cluster that it is, or "". That is the one with three
/// quarters of its remaining witnesses in the category or, if it has none left, the one of that
/// name.
std::vector<std::string> follow_clusters(const Mapping& record, const ArrayPtr& cell_names,
                                         const Categorical& clusters);

}  // namespace adata::scope
