#pragma once

#include "adata/formats/loom/loom_file.hpp"
#include "adata/model/dataset.hpp"

namespace adata::loom {

/// Plans everything but the two axes: the matrices, the globals, and what a loom has no place for.
LoomFile plan_all_but_axes(const Dataset& dataset, const WriteOptions& options, Context& context);

}  // namespace adata::loom
