#pragma once

#include "formats/format.hpp"

// AnnData's encodings, which are the same on HDF5 and on Zarr.
namespace adata {

bool is_h5ad(const Path& path, Task& task);

Dataset read_h5ad(const Path& path, const ReadOptions& options, Task& task);
Dataset read_zarr(const Path& path, const ReadOptions& options, Task& task);

PlannedWrite plan_h5ad(Dataset dataset, const WriteOptions& options, Task& task);
PlannedWrite plan_zarr(Dataset dataset, const WriteOptions& options, Task& task);
PlannedWrite plan_zarr_zip(Dataset dataset, const WriteOptions& options, Task& task);

}  // namespace adata
