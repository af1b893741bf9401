#pragma once

#include "adata/dataset.hpp"
#include "store/store_writer.hpp"

namespace adata::anndata {

/// Writes a Dataset that has been through `make_storable`. It uses the encodings of anndata 0.8,
/// and later ones only for what had them in its source.
void encode(const Dataset& dataset, StoreWriter& store);

}  // namespace adata::anndata
