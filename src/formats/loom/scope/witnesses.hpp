#pragma once

#include "adata/element.hpp"

// Between import and export, users rename, reorder, subset and recompute their clusters. A label
// says little about which cluster a category is, so a few cells of each are recorded as its
// witnesses.
namespace adata::scope {

/// Adds them to a clustering's record.
void record_witnesses(const ArrayPtr& cell_names, const Categorical& clusters, Mapping& record);

/// For each category, the id of the recorded cluster that it is, or "". That is the one with three
/// quarters of its remaining witnesses in the category or, if it has none left, the one of that
/// name.
std::vector<std::string> follow_clusters(const Mapping& record, const ArrayPtr& cell_names,
                                         const Categorical& clusters);

}  // namespace adata::scope
