#pragma once

#include "adata/formats/options.hpp"
#include "adata/model/dataset.hpp"

// AnnData's encodings, which are the same on HDF5 and on Zarr.
namespace adata {

bool is_h5ad(const Path& path, Context& context);

Dataset read_h5ad(const Path& path, const ReadOptions& options, Context& context);
Dataset read_zarr(const Path& path, const ReadOptions& options, Context& context);

Plan plan_h5ad(Dataset dataset, const WriteOptions& options, Context& context);
Plan plan_zarr(Dataset dataset, const WriteOptions& options, Context& context);
Plan plan_zarr_zip(Dataset dataset, const WriteOptions& options, Context& context);

}  // namespace adata
