#pragma once

#include "adata/dataset.hpp"
#include "adata/options.hpp"
#include "store/node.hpp"

namespace adata::anndata {

/// Describes the AnnData in a root group, of any layout from 0.6 on, and checks that its shapes
/// agree.
Dataset decode_dataset(const Node& root, const ReadOptions& options, Task& task);

}  // namespace adata::anndata
