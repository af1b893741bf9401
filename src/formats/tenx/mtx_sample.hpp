#pragma once

#include "adata/formats/tenx/mtx_files.hpp"
#include "adata/formats/tenx/unread_files.hpp"
#include "adata/model/dataset.hpp"

namespace adata::tenx {

/// The matrices and names of one sample. It has no X if it has only layers, and var has no index
/// yet. `lazily` is as for `read_market_matrix`.
Dataset read_mtx_sample(const MtxSample& sample, bool lazily, UnreadFiles& unread,
                        Context& context);

}  // namespace adata::tenx
