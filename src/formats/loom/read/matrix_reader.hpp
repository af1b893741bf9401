#pragma once

#include "adata/dataset.hpp"
#include "adata/options.hpp"
#include "formats/loom/read/leftovers.hpp"

namespace adata::loom {

/// Sets X and the layers from `/matrix` and `/layers`, and returns their shape, cells x genes.
Shape read_matrices(const Node& root, const ReadOptions& options, Dataset& dataset,
                    Leftovers& leftovers, Task& task);

}  // namespace adata::loom
