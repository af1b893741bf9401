#pragma once

#include "adata/dataset.hpp"
#include "smf/raw/read_store.hpp"

namespace adata::smf {

/// The raw stage's Dataset, with the rows of one block after those of another. Each must have
/// reads.
Dataset raw_dataset(ReadStore reads, Modality modality, const RawOptions& options,
                    Summary& summary);

/// The layout that so many blocks with reads get, which is never Auto.
ColumnLayout settled_layout(ColumnLayout wanted, std::size_t blocks);

}  // namespace adata::smf
