#pragma once

#include "smf/preprocess/quality_control.hpp"

namespace adata::smf {

inline constexpr Index kMostFittedReads = 5000;
inline constexpr Index kMostEmbeddedSites = 4096;
inline constexpr Index kMostNeighbours = 200;

inline constexpr Setting kComponents{"latent_n_pcs", "--pcs", Setting::Kind::Number, "10",
                                     "Principal components"};
inline constexpr Setting kNeighbours{"latent_knn_neighbors", "--neighbours", Setting::Kind::Number,
                                     "15", "For UMAP and clusters"};
inline constexpr Setting kSeed{"seed", "--seed", Setting::Kind::Number, "0",
                               "For UMAP and clusters"};
inline constexpr Setting kNoEmbedding{"bypass_embedding", "--no-umap", Setting::Kind::Truth,
                                      "false", "Leave X_pca and X_umap as NaN"};

/// Adds X_pca and X_umap, fitted for each reference strand to the `used` reads at its valid
/// `sites`. Other reads get NaN, as do those without a call there.
void embed_reads(Experiment& experiment, const std::vector<GroupCalls>& calls, const RowFlags& used,
                 SiteFlags sites, const Settings& settings, Task& task);

}  // namespace adata::smf
