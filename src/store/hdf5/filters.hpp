#pragma once

#include <hdf5.h>

#include "store/codec/codec.hpp"

// HDF5's filter pipelines in terms of our codecs.
namespace adata::hdf5 {

// HDF5 has no LZF, zstd or Blosc of its own, and needs them for strings. Its table of filters is
// the whole process's, and an entry that is replaced cannot be put back. The Lock must be held.

/// Registers our filters for good, in place of any others.
void install_filters();

/// Registers our filter for each codec that HDF5 lacks, until `take_back_filters`. Returns whether
/// HDF5 will use another program's filter for any of them.
bool lend_filters(const Codecs& codecs);

/// A filter stays for as long as an open dataset uses it, so call this again later.
void take_back_filters() noexcept;

struct Filters {
  /// The filters that we can undo ourselves.
  Codecs codecs;
  bool all_ours = true;
};

/// A dataset's filters. Throws if neither we nor HDF5 can undo one.
Filters filters_of(hid_t creation_properties, std::size_t item_size);

void set_filters(hid_t creation_properties, const Codecs& codecs);

}  // namespace adata::hdf5
