#pragma once

#include <set>

#include "formats/loom/scope/metadata.hpp"

namespace adata::scope {

/// The server takes an annotation whose name begins so for one of its clusterings.
inline constexpr std::string_view kClusteringPrefix = "Clustering_";

/// The values as Python prints them. It stops at one more than `most`.
std::set<std::string> distinct_values(const ArrayPtr& attribute, std::size_t most);

/// The columns, with `kClusteringPrefix` in lower case for those that would be annotations.
/// MetaData's entries for them are renamed too.
Mapping with_safe_annotation_names(const Mapping& columns, Json& metadata, Summary& summary);

/// Sets MetaData's metrics and annotations from the plain attributes of the cells. Those that it
/// listed before keep their role, their order and their colours. `columns` has the attributes as
/// obs had them.
void list_metrics_and_annotations(const Named<ArrayPtr>& attributes, const Mapping& columns,
                                  Json& metadata, Summary& summary);

}  // namespace adata::scope
