#pragma once

#include <vector>

#include "adata/selection.hpp"

namespace adata {

/// A matrix cut along its minor axis. Each group is a stretch of `order`, in which no position
/// repeats, and gives what selecting those positions would. The first part to be opened reads the
/// matrix, once for all of them, and deals its entries out to scratch space.
std::vector<SparsePtr> dealt(const SparsePtr& matrix, const Selection& order,
                             const std::vector<Range>& groups);

}  // namespace adata
