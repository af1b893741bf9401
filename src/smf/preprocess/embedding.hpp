#pragma once

#include "smf/preprocess/quality_control.hpp"

namespace adata::smf {

inline constexpr Index kMostFittedReads = 5000;
inline constexpr Index kMostEmbeddedSites = 4096;

/// Adds X_pca and X_umap, fitted for each reference strand to the `used` reads at its valid
/// `sites`. Other reads get NaN, as do those without a call there.
void embed_reads(Experiment& experiment, const std::vector<GroupCalls>& calls, const RowFlags& used,
                 SiteFlags sites, const EmbeddingOptions& options, Task& task);

}  // namespace adata::smf
