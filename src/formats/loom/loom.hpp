#pragma once

#include "adata/dataset.hpp"
#include "formats/options.hpp"

// Looms: a dense genes x cells matrix with layers, attributes and graphs, in HDF5.
namespace adata {

bool is_loom(const Path& path, Task& task);

/// Reads metadata, attributes and graph vertices; the matrices are only described.
Dataset read_loom(const Path& path, const ReadOptions& options, Task& task);

Plan plan_loom(const Dataset& dataset, const WriteOptions& options, Task& task);

}  // namespace adata
