#pragma once

#include "adata/formats/loom/leftovers.hpp"
#include "adata/formats/options.hpp"
#include "adata/model/dataset.hpp"

namespace adata::loom {

/// Sets X and the layers from `/matrix` and `/layers`, and returns their shape, cells x genes.
Shape read_matrices(const Node& root, const ReadOptions& options, Dataset& dataset,
                    Leftovers& leftovers, Context& context);

}  // namespace adata::loom
