#pragma once

#include "adata/dataset.hpp"
#include "formats/tenx/count_layouts.hpp"

// Counts that come apart by splicing state. All matrices here are CSR.
namespace adata::tenx {

/// Makes X the sum of these layers, and says so in the summary.
void set_x_from_layers(Dataset& dataset, const Words& layers, Summary& summary);

/// alevin-fry's USA mode has each gene three times in X: all ids, then all with -U, then all with
/// -A. If this is such a Dataset, its thirds become layers.
void split_usa_columns(Dataset& dataset, Task& task);

}  // namespace adata::tenx
