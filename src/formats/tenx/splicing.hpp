#pragma once

#include "adata/formats/tenx/count_layouts.hpp"
#include "adata/model/dataset.hpp"

// Counts that come apart by splicing state. All matrices here are CSR.
namespace adata::tenx {

/// Makes X the sum of these layers, and says so in the summary.
void set_x_from_layers(Dataset& dataset, const Words& layers, Report& report);

/// alevin-fry's USA mode has each gene three times in X: all ids, then all with -U, then all with
/// -A. If this is such a Dataset, its thirds become layers.
void split_usa_columns(Dataset& dataset, Context& context);

}  // namespace adata::tenx
