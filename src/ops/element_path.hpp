#pragma once

#include <string>
#include <vector>

#include "adata/dataset.hpp"
#include "adata/error.hpp"

// Paths to elements, as people type them.
namespace adata {

/// The names between its slashes.
std::vector<std::string> parts_of_path(const std::string& path);

/// The element at a path such as obsm/X_pca or obs/leiden. Else an error lists what is there.
Element element_at(const Dataset& dataset, const std::string& path);

Error no_such_member(const std::string& parent, const std::string& name,
                     const std::vector<std::string>& names);

}  // namespace adata
