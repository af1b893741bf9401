#pragma once

#include "adata/array.hpp"
#include "adata/sparse.hpp"

namespace adata {

/// Reads a real 2-D array as sparse lines along `major`.
///
/// A *band* is one grain's worth of lines. It is read in pieces small enough to be scanned while
/// they are still in the cache, so each chunk is decoded once and no dense slab ever exists.
std::shared_ptr<const SparseReader> scan_for_entries(const ArrayPtr& array, Axis major, Task& task);

}  // namespace adata
