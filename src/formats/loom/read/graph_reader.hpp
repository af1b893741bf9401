#pragma once

#include "formats/loom/read/axis_reader.hpp"

namespace adata::loom {

/// The graphs on one axis as CSR matrices. One that cannot be right is left out by name.
Mapping read_graphs(const Node& root, const AxisNames& axis, Index length,
                    const ReadOptions& options, Leftovers& leftovers, Task& task);

}  // namespace adata::loom
