#pragma once

#include "adata/dataset.hpp"
#include "adata/options.hpp"

namespace adata {

/// Makes X and the layers views in the given layout. Those that are no real matrices stay as they
/// are.
void set_layout(Dataset& dataset, Layout layout, Task& task);

}  // namespace adata
