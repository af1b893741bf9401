#pragma once

#include "smf/model/spatial_results.hpp"
#include "smf/preprocess/quality_control.hpp"

namespace adata::smf {

inline constexpr Index kMostFittedReads = 5000;
inline constexpr Index kMostEmbeddedSites = 4096;

/// Principal components and UMAP, fitted for each reference strand to the `used` reads at its valid
/// `sites`. Other reads get NaN, as do those without a call there.
Embedding embed_reads(const Experiment& experiment, const std::vector<GroupCalls>& calls,
                      const RowFlags& used, SiteFlags sites, const EmbeddingOptions& options,
                      Task& task);

}  // namespace adata::smf
