#pragma once

#include "store/backend.hpp"
#include "store/node.hpp"

// Zarr v2 and v3 as stores. This is the only header of its folder that other layers include.
namespace adata {

/// Whether this is a folder or a zip that holds a Zarr group.
bool is_zarr(const Path& path, Task& task);

struct OpenedZarr {
  NodePtr root;
  int version;
};

OpenedZarr open_zarr(const Path& path, Task& task);

/// Reports where consolidated metadata, which anndata trusts, disagrees with the store itself.
void check_consolidated_metadata(const Path& path, Task& task);

/// The nearest name that is safe as a folder, and that no reader takes for metadata.
std::string zarr_name_for(const std::string& name);

void check_zarr_compression(Compression compression);

/// Creates a folder. Record fields may not have axes of their own.
std::unique_ptr<StoreBackend> create_zarr(const Path& folder, int version, Compression compression,
                                          const Task& task);

/// Packs a finished store into a zip without compressing it again, so that it can be read in place.
void pack_zarr(const Path& folder, const Path& zip, Task& task);

}  // namespace adata
