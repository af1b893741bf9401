#pragma once

#include "formats/format.hpp"

namespace adata {

struct Input {
  Path path;
  /// Empty: by the content.
  std::string format;
  ReadOptions options;
};

/// Describes a file in any format that adata reads.
Dataset open(const Input& input, Task& task);

}  // namespace adata
