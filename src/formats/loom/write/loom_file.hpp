#pragma once

#include <set>

#include "formats/format.hpp"

namespace adata::loom {

struct LoomAxis {
  /// Arrays, columns and, for SCope, records, of values that a loom can hold.
  Mapping attributes;
  /// Those of them that came from obsm or varm.
  std::set<std::string> arrays;
  /// Sparse matrices without repeated entries.
  Mapping graphs;
};

/// A loom as it will be written: every name is final and every loss noted.
struct LoomFile {
  /// Dense or sparse, cells x genes.
  Element matrix;
  Origin matrix_source;
  Mapping layers;
  LoomAxis cells;
  LoomAxis genes;
  Mapping globals;
  /// Members of the root beyond the spec's: arrays, records and mappings of them.
  Mapping extras;
};

/// Writes text as ASCII and character references.
PlannedWrite plan_loom_file(LoomFile loom, const WriteOptions& options, Task& task);

/// Plans everything but the two axes: the matrices, the globals, and what a loom has no place for.
LoomFile plan_all_but_axes(const Dataset& dataset, const WriteOptions& options, Task& task);

}  // namespace adata::loom
