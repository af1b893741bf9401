#pragma once

#include "adata/dataset.hpp"
#include "formats/loom/write/loom_file.hpp"

namespace adata::loom {

/// Plans everything but the two axes: the matrices, the globals, and what a loom has no place for.
LoomFile plan_all_but_axes(const Dataset& dataset, const WriteOptions& options, Task& task);

}  // namespace adata::loom
