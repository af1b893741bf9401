#pragma once

#include "adata/dataset.hpp"
#include "store/node.hpp"

namespace adata::tenx {

/// Gives the members at these paths of a 10x HDF5 file a place in the Dataset of its counts, or
/// notes them as left out. Most are CellBender's estimates.
void add_further_arrays(const Node& root, const std::vector<std::string>& paths, Dataset& dataset,
                        Task& task);

}  // namespace adata::tenx
