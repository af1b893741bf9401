#pragma once

#include "core/json.hpp"
#include "smf/report/page.hpp"

// Each is empty where the file lacks the data.
namespace adata::smf::figures {

/// Gives each group's entry in `references` the UMAP coordinates, clusters and samples of its
/// reads.
void add_embeddings(const Page& page, Json& references);

/// A curve for each site type, with neighbouring lags pooled.
Json describe_autocorrelation(const Page& page, const Cohort& cohort);

/// For each panel, the median repeat length by site type.
std::vector<Json> describe_repeat_lengths(const Page& page);

/// A site-by-site heatmap for each method, on the scale of the reference.
Json describe_site_pairs(const Page& page, const Cohort& cohort);

}  // namespace adata::smf::figures
