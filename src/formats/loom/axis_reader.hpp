#pragma once

#include "adata/formats/loom/leftovers.hpp"
#include "adata/formats/options.hpp"

namespace adata::loom {

/// The names under which one axis appears in a loom, in AnnData and in messages.
struct AxisNames {
  const char* attributes;
  const char* graphs;
  const char* old_graphs;
  const char* table;
  const char* arrays;
  const char* pairs;
  const char* noun;
  const char* flag;
};

inline constexpr AxisNames kCells{"col_attrs", "col_graphs", "col_edges", "obs",
                                  "obsm",      "obsp",       "cell",      "--obs-names-attr"};
inline constexpr AxisNames kGenes{"row_attrs", "row_graphs", "row_edges", "var",
                                  "varm",      "varp",       "gene",      "--var-names-attr"};

/// Which attribute names an axis: the one asked for, else the first of the usual ones present.
struct Naming {
  std::string asked;
  std::vector<std::string> usual;
};

Naming cell_naming(const ReadOptions& options);
Naming gene_naming(const ReadOptions& options);

struct AxisAttributes {
  Table table;
  /// Arrays and dataframes, for obsm or varm.
  Mapping arrays;
};

AxisAttributes read_axis(const Node& root, const AxisNames& axis, Index length,
                         const Naming& naming, Leftovers& leftovers);

}  // namespace adata::loom
