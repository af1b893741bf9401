#pragma once

#include "smf/model/calls.hpp"
#include "smf/model/spatial_results.hpp"

namespace adata::smf {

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
