#pragma once

#include "adata/dataset.hpp"
#include "formats/tenx/mtx_files.hpp"
#include "formats/tenx/unread_files.hpp"

namespace adata::tenx {

/// The matrices and names of one sample. It has no X if it has only layers, and var has no index
/// yet. `lazily` is as for `read_market_matrix`.
Dataset read_mtx_sample(const MtxSample& sample, bool lazily, UnreadFiles& unread, Task& task);

}  // namespace adata::tenx
