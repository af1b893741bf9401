#pragma once

#include "adata/reshape.hpp"

namespace adata {

/// The members that a strategy keeps, at every depth of nested mappings. The others are added to
/// `dropped` by their paths.
Mapping merge_members(const std::vector<const Mapping*>& inputs, Merge strategy,
                      const std::string& path, std::vector<std::string>& dropped, Task& task);

}  // namespace adata
