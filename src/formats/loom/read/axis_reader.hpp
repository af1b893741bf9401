#pragma once

#include "adata/options.hpp"
#include "formats/loom/axis_names.hpp"
#include "formats/loom/read/leftovers.hpp"
#include "formats/names.hpp"

namespace adata::loom {

/// Which attribute names an axis: the one asked for, else a preferred one, else a usual one.
struct Naming {
  std::string asked;
  names::Titles preferred;
  std::vector<std::string_view> usual;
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
