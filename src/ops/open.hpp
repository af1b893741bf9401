#pragma once

#include "adata/formats/format.hpp"

namespace adata {

struct Input {
  Path path;
  /// Empty: by the content.
  std::string format;
  ReadOptions options;
};

/// Describes a file in any format that adata reads.
Dataset open(const Input& input, Context& context);

}  // namespace adata
