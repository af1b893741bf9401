#pragma once

#include "ops/diff/diff.hpp"

// A loom keeps some things in another place than AnnData does, and some twice. These steps undo
// what adata's own loom writer and reader do, so that like is compared with like. Nothing is set
// aside unless its values were found elsewhere, and each step is listed as a change of form.
namespace adata {

inline bool is_from_loom(const Dataset& dataset) {
  return dataset.source.format.starts_with("loom");
}

/// Options with which a loom's axes get the names that `other` has, if that takes other attributes
/// than those that it was read by.
std::optional<ReadOptions> options_for_names_of(const Dataset& other, const Dataset& loom,
                                                ReadOptions options, Diff& result, Task& task);

/// Sets aside the name attributes, such as an added `Gene`, that only `own` has and that repeat an
/// index or a column of `other`.
void set_aside_repeated_names(Dataset& own, const Dataset& other, Diff& result, Task& task);

/// Takes for the loom's X the matrix that stands for the X of `other`, which beside a layer
/// `spliced` is not the one that a reader takes.
void pair_matrices(Dataset& loom, const Dataset& other, Tolerance tolerance, Diff& result,
                   Task& task);

/// A loom has no uns, only globals, and the spec version among those is no content.
void move_globals_to_uns(Dataset& dataset);

}  // namespace adata
