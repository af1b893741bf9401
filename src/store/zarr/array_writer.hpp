#pragma once

#include <functional>

#include "core/json.hpp"
#include "store/backend.hpp"

namespace adata::zarr {

/// Writes an array's chunks into a folder that exists: a file each in v2, and shards in v3. On
/// closing it passes the array's metadata, less the attributes, to `closed`.
std::unique_ptr<ArraySink> write_array(Path folder, std::string element, ArraySpec spec,
                                       int version, std::function<void(Json)> closed);

}  // namespace adata::zarr
