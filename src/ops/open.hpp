#pragma once

#include "formats/format.hpp"

namespace adata {

/// Describes a file in any format that adata reads.
Dataset open(const Input& input, Task& task);

}  // namespace adata
