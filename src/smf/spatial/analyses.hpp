#pragma once

#include "smf/model/calls.hpp"
#include "smf/model/spatial_results.hpp"

// The three analyses of the spatial stage, each in a file of its own.
namespace adata::smf {

/// A sites x sites matrix for each method and cohort. The options must name the sites.
SitePairResults compare_sites(const Preprocessed& experiment, const SpatialOptions& options,
                              Task& task);

/// Every used read's autocorrelation and nucleosome repeat length, and each cohort's curve and
/// median.
Spacing measure_spacing(const Preprocessed& experiment, SiteType type,
                        const SpatialOptions& options, Task& task);

/// For each group, the calls at the sites that reads are embedded on.
std::vector<SiteCalls> embedded_calls(const Preprocessed& experiment, Task& task);

/// Fits the embedding anew, at the sites that no more than `most_missing` of their reads lack.
Embedding embed_again(const Preprocessed& experiment, const std::vector<SiteCalls>& calls,
                      double most_missing, const EmbeddingOptions& options, Task& task);

struct ClusterOptions {
  Index neighbours;
  /// Leiden's communities at this resolution are the clusters. Without one they only propose cuts.
  std::optional<double> resolution;
  std::uint64_t seed;
};

/// Within each reference strand, the groups of reads whose principal components stand apart, or
/// with a resolution the communities of their neighbour graph. Numbers run on from one reference
/// strand to the next, and reads without coordinates get none.
Clusters cluster_reads(const Preprocessed& experiment, const std::vector<SiteCalls>& calls,
                       const numeric::Points& components, const ClusterOptions& options,
                       Task& task);

}  // namespace adata::smf
