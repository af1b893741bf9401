#pragma once

#include "adata/element.hpp"

// A ranking of genes outlives its clusters: run Leiden again under the same key, and "3" is another
// cell type with the old one's markers. Only the expression can tell.
namespace adata::scope {

/// Where a set of genes is expressed, as each cluster's distance from the mean of all compared
/// cells, in standard errors. It is 0 for a cluster without such cells.
struct Enrichment {
  std::vector<double> by_cluster;

  /// Whether the genes are no higher in `cluster` than elsewhere, yet clearly mark another.
  bool contradicts(std::size_t cluster) const;
};

/// For each set of `matrix`'s columns, in one pass. Only cells of the `compared` clusters count.
std::vector<Enrichment> enrichment_of(const std::vector<std::vector<std::int32_t>>& gene_sets,
                                      const Element& matrix, const Categorical& clusters,
                                      const std::vector<bool>& compared, Task& task);

}  // namespace adata::scope
