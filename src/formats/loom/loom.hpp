#pragma once

#include "adata/formats/options.hpp"
#include "adata/model/dataset.hpp"

// Looms: a dense genes x cells matrix with layers, attributes and graphs, in HDF5.
namespace adata {

bool is_loom(const Path& path, Context& context);

/// Reads metadata, attributes and graph vertices; the matrices are only described.
Dataset read_loom(const Path& path, const ReadOptions& options, Context& context);

Plan plan_loom(const Dataset& dataset, const WriteOptions& options, Context& context);

}  // namespace adata
