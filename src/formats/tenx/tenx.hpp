#pragma once

#include "adata/formats/options.hpp"
#include "adata/model/dataset.hpp"

// The count matrices of Cell Ranger, Space Ranger and STARsolo.
namespace adata {

/// Either layout: /matrix, or a group for each genome.
bool is_tenx_hdf5(const Path& path, Context& context);
Dataset read_tenx_hdf5(const Path& path, const ReadOptions& options, Context& context);

/// A folder with a Matrix Market file and its names, that file itself, or STARsolo's Solo.out.
bool is_tenx_mtx(const Path& path, Context& context);
Dataset read_tenx_mtx(const Path& path, const ReadOptions& options, Context& context);

}  // namespace adata
