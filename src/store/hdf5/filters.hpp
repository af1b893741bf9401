#pragma once

#include <hdf5.h>

#include "store/codec/codec.hpp"

// HDF5's filter pipelines in terms of our codecs.
namespace adata::hdf5 {

// HDF5 has no LZF, zstd or Blosc of its own, and needs them for strings. Its table of filters is
// the whole process's, and an entry that is replaced cannot be put back. The Lock must be held.

/// For good, in place of any others.
void install_filters();

/// Gives HDF5 those that it lacks, until `take_back_filters`. Returns whether it has another's.
bool lend_filters(const Codecs& codecs);

/// HDF5 keeps one for as long as an open dataset uses it, so call this again later.
void take_back_filters() noexcept;

struct Filters {
  /// Those that we have.
  Codecs codecs;
  bool all_ours = true;
};

/// A dataset's filters. Throws if neither we nor HDF5 can undo one.
Filters filters_of(hid_t creation_properties, std::size_t item_size);

void set_filters(hid_t creation_properties, const Codecs& codecs);

}  // namespace adata::hdf5
