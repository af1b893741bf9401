#pragma once

#include "adata/formats/options.hpp"
#include "adata/model/dataset.hpp"
#include "adata/store/node.hpp"

namespace adata::anndata {

/// Describes the AnnData in a root group, of any layout from 0.6 on, and checks that its shapes
/// agree.
Dataset decode_dataset(const Node& root, const ReadOptions& options, Context& context);

}  // namespace adata::anndata
