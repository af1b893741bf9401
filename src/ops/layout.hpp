#pragma once

#include "adata/formats/options.hpp"
#include "adata/model/dataset.hpp"

namespace adata {

/// Makes X and the layers views in the given layout. Those that are no real matrices stay as they
/// are.
void set_layout(Dataset& dataset, Layout layout, Context& context);

}  // namespace adata
