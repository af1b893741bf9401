#pragma once

#include "adata/dataset.hpp"
#include "smf/model/spatial_results.hpp"

// Each reader gives nothing where the file has nothing, and refuses what is unsound.
namespace adata::smf::layout {

void write_embedding(Dataset& dataset, const Embedding& embedding);

/// Points that the file lacks have no dimensions.
Embedding read_embedding(const Dataset& dataset);

EmbeddingHistory read_embedding_history(const Dataset& dataset);

/// Replaces the results of an earlier run.
void write_spatial(Dataset& dataset, const SpatialResults& results);

/// For each row, its cluster's label or "".
std::vector<std::string> read_clusters(const Dataset& dataset);

/// For each cohort, by site type.
using LagCurves = std::map<CohortName, Named<LagCurve>>;

/// It has an entry for each of the cohorts.
LagCurves read_lag_curves(const Dataset& dataset, const std::vector<CohortName>& cohorts);

std::vector<RepeatLength> read_repeat_lengths(const Dataset& dataset);

struct StoredSitePairs {
  /// Ascending.
  std::vector<Index> positions;
  Named<ArrayPtr> by_method;
};

StoredSitePairs read_site_pairs(const Dataset& dataset, const CohortName& cohort);

}  // namespace adata::smf::layout
