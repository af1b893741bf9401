#pragma once

#include "formats/format.hpp"

// AnnData's encodings, which are the same on HDF5 and on Zarr.
namespace adata {

extern const Format kH5ad;
extern const Format kZarr;
extern const Format kZarrZip;

}  // namespace adata
