#pragma once

#include "core/json.hpp"
#include "smf/report/plan.hpp"

// Each is empty where the file lacks the data.
namespace adata::smf::figures {

/// Gives each group's entry in `references` the UMAP coordinates, clusters and samples of its
/// reads.
void add_embeddings(const Plan& plan, Json& references);

/// A curve for each site type, with neighbouring lags pooled.
Json describe_autocorrelation(const Plan& plan, const Cohort& cohort);

/// For each panel, the median repeat length by site type.
std::vector<Json> describe_repeat_lengths(const Plan& plan);

/// A site-by-site heatmap for each method, on the scale of the reference.
Json describe_site_pairs(const Plan& plan, const Cohort& cohort);

}  // namespace adata::smf::figures
