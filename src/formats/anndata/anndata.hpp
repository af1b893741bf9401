#pragma once

#include "adata/formats/options.hpp"
#include "adata/model/dataset.hpp"

// AnnData's encodings, on HDF5.
namespace adata {

Plan plan_h5ad(Dataset dataset, const WriteOptions& options, Context& context);

}  // namespace adata
