#pragma once

#include "store/hdf5/input_file.hpp"
#include "store/node.hpp"

namespace adata::hdf5 {

/// Nothing for a null dataspace.
std::optional<Shape> shape_of_space(hid_t space);

/// Describes a dataset, choosing the fastest way that reads it correctly: our own chunk decoding
/// where the type and filters allow, else H5Dread. The caller holds the Lock.
Stored dataset_content(const std::shared_ptr<const InputFile>& file, const std::string& address,
                       const Origin& origin);

}  // namespace adata::hdf5
