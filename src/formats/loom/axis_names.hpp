#pragma once

#include <algorithm>
#include <array>
#include <string_view>

#include "adata/dataset.hpp"
#include "adata/options.hpp"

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
  /// The option that chooses the attribute of names, and where its value is.
  const char* option;
  std::string LoomReading::*names_attribute;
  Table Dataset::*table_slot;
  Mapping Dataset::*arrays_slot;
  Mapping Dataset::*pairs_slot;
};

inline constexpr AxisNames kCells{.attributes = "col_attrs",
                                  .graphs = "col_graphs",
                                  .old_graphs = "col_edges",
                                  .table = "obs",
                                  .arrays = "obsm",
                                  .pairs = "obsp",
                                  .noun = "cell",
                                  .option = "[[obs_names_attr]]",
                                  .names_attribute = &LoomReading::obs_names_attribute,
                                  .table_slot = &Dataset::obs,
                                  .arrays_slot = &Dataset::obsm,
                                  .pairs_slot = &Dataset::obsp};
inline constexpr AxisNames kGenes{.attributes = "row_attrs",
                                  .graphs = "row_graphs",
                                  .old_graphs = "row_edges",
                                  .table = "var",
                                  .arrays = "varm",
                                  .pairs = "varp",
                                  .noun = "gene",
                                  .option = "[[var_names_attr]]",
                                  .names_attribute = &LoomReading::var_names_attribute,
                                  .table_slot = &Dataset::var,
                                  .arrays_slot = &Dataset::varm,
                                  .pairs_slot = &Dataset::varp};

/// The attributes that the writer may add to hold the names of an axis.
inline constexpr std::array<std::string_view, 4> kAddedNames{"CellID", "Gene", "Accession",
                                                             "var_names"};

/// Whether the loom spec gives this member of the root a meaning.
inline bool is_standard_member(std::string_view name) {
  constexpr std::array<std::string_view, 9> kMembers{
      "matrix",      "layers",      "attrs",           kCells.attributes, kGenes.attributes,
      kCells.graphs, kGenes.graphs, kCells.old_graphs, kGenes.old_graphs};
  return std::ranges::count(kMembers, name) > 0;
}

}  // namespace adata::loom
