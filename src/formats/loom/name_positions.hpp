#pragma once

#include <unordered_map>

#include "adata/selection.hpp"

namespace adata::loom {

/// Finds cells or genes by name.
class NamePositions {
 public:
  explicit NamePositions(const ArrayPtr& names);

  /// Selection::kGap if the name is absent, or is repeated and so names no one position.
  std::int32_t operator()(const std::string& name) const;

 private:
  std::unordered_map<std::string, std::int32_t> positions_;
};

}  // namespace adata::loom
