#pragma once

#include "formats/format.hpp"

// The count matrices of Cell Ranger and of the tools that write files like its own.
namespace adata {

extern const Format kTenxHdf5;
extern const Format kTenxMtx;

}  // namespace adata
