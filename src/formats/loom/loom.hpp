#pragma once

#include "formats/format.hpp"

// Looms: a dense genes x cells matrix with layers, attributes and graphs, in HDF5.
namespace adata {

extern const Format kLoom;

bool is_loom(const Path& path, Task& task);

/// Reads metadata, attributes and graph vertices; the matrices are only described.
Dataset read_loom(const Path& path, const ReadOptions& options, Task& task);

PlannedWrite plan_loom(const Dataset& dataset, const WriteOptions& options, Task& task);

}  // namespace adata
