#pragma once

#include "adata/formats/options.hpp"
#include "adata/model/dataset.hpp"
#include "adata/store/store_writer.hpp"

namespace adata::anndata {

/// Writes a Dataset that has been through `make_storable`, in the encodings of anndata 0.8.
void encode(const Dataset& dataset, StoreWriter& store, const WriteOptions& options);

}  // namespace adata::anndata
