#pragma once

#include "adata/dataset.hpp"
#include "adata/options.hpp"

// SCope colours cells by log2(value + 1) of the main matrix, which is NaN for scaled data.
namespace adata::scope {

/// Adds the lowest value of each of X's first few cells to `record`, the future uns["scope"]. By
/// them, an X that was scaled after the import can be told from one that came so.
void record_lowest_values(const Dataset& dataset, Mapping& record, Task& task);

/// The value of `layer` for a SCope loom: the user's, or else the matrix that SCope showed before,
/// or else X. Refuses an X with values below -1, unless it came from SCope with them. `record` is
/// null for a Dataset that did not.
std::string layer_to_show(const Dataset& dataset, const Mapping* record,
                          const WriteOptions& options, Task& task);

}  // namespace adata::scope
