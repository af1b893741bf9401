#pragma once

#include <cstdint>

#include "adata/values.hpp"

namespace adata {

/// Sets `positions` to those of the non-zero values, in order. NaN is non-zero and -0.0 is zero.
/// The dtype must be real, and the size below 2^32.
void find_nonzero(const Values& values, Buffer<std::uint32_t>& positions);

}  // namespace adata
