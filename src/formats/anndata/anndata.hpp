#pragma once

#include "formats/format.hpp"

// AnnData's encodings, which are the same on HDF5 and on Zarr.
namespace adata {

extern const Format kH5ad;
extern const Format kZarr;
extern const Format kZarrZip;

/// Makes the changes that writing an h5ad would, and notes them.
void make_like_h5ad(Dataset& dataset, Task& task);

}  // namespace adata
