#pragma once

#include "formats/loom/scope/clusterings.hpp"

// What scanpy's rank_genes_groups leaves in uns: for each group, all genes from best to worst.
namespace adata::scope {

/// A gene that is higher in a cluster than in the cells that it was compared with.
struct MarkerGene {
  std::string name;
  /// NaN where the method gives none.
  double score;
  double log_fold_change;
  double adjusted_p;
};

/// For each of a clustering's categories, best first.
using MarkerGenes = std::vector<std::vector<MarkerGene>>;

/// The obs column whose groups a member of uns ranks genes for, or nothing if it is no ranking.
std::optional<std::string> ranked_column(const Element& element);

/// The rule by which `marker_genes` chooses from this ranking, in words.
std::string describe_choice(const Mapping& ranking);

/// The markers in uns[key], less those of clusters whose expression contradicts them. Notes the
/// groups and clusters that have no counterpart.
MarkerGenes marker_genes(const Dataset& dataset, const std::string& key,
                         const Clustering& clustering, Task& task);

}  // namespace adata::scope
