#pragma once

#include "formats/format.hpp"
#include "store/node.hpp"

// Looms: a dense genes x cells matrix with layers, attributes and graphs, in HDF5.
namespace adata {

extern const Format kLoom;

}  // namespace adata

namespace adata::loom {

/// Reads metadata, attributes and graph vertices; the matrices are only described.
Dataset read_plain(const Path& path, const ReadOptions& options, Task& task);

PlannedWrite plan_plain(const Dataset& dataset, const WriteOptions& options, Task& task);

/// Notes each of the loom spec's rules that a file breaks, as loompy applies them. SCope opens
/// looms without that check, so `for_scope` allows compounds, and makes a wrong type a warning.
void check_spec(const Node& root, bool for_scope, Summary& summary);

/// Undoes what adata's own loom writer and reader do: their choice of names and of X, the name
/// attributes that they add, and their places for globals and for SCope's records.
void pair_up(Pairing& pairing);

}  // namespace adata::loom
