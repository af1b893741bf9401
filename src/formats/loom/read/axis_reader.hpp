#pragma once

#include "adata/options.hpp"
#include "formats/loom/axis_names.hpp"
#include "formats/loom/read/leftovers.hpp"

namespace adata::loom {

/// Which attribute names an axis: the one asked for, else the first of the usual ones present.
struct Naming {
  std::string asked;
  std::vector<std::string> usual;
  /// Whether to look for empty and duplicate ones.
  bool read_names;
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
