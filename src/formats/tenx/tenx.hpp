#pragma once

#include "formats/format.hpp"

// The count matrices of Cell Ranger and of the tools that write files like its own.
namespace adata {

extern const Format kTenxHdf5;
extern const Format kTenxMtx;

/// Either layout: /matrix, or a group for each genome. A molecule_info.h5 is recognised too, so
/// that reading it can say what it is.
bool is_tenx_hdf5(const Path& path, Task& task);
Dataset read_tenx_hdf5(const Path& path, const ReadOptions& options, Task& task);

/// A folder with a Matrix Market file and its names, that file itself, or a tool's output that has
/// such a folder.
bool is_tenx_mtx(const Path& path, Task& task);
Dataset read_tenx_mtx(const Path& path, const ReadOptions& options, Task& task);

}  // namespace adata
