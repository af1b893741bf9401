#pragma once

#include <hdf5.h>

#include <optional>

#include "store/codec/codec.hpp"

// HDF5's filter pipelines in terms of our codecs.
namespace adata::hdf5 {

/// Lets HDF5 itself use LZF, zstd and Blosc, which it needs for strings.
void register_filters();

/// A dataset's filters, or nothing if only HDF5 can undo them. Throws if it cannot either.
std::optional<Codecs> codecs_of(hid_t creation_properties, std::size_t item_size);

void set_filters(hid_t creation_properties, const Codecs& codecs);

}  // namespace adata::hdf5
