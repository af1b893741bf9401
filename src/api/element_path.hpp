#pragma once

#include <string>
#include <vector>

#include "adata/error.hpp"

// Paths to elements, as people type them.
namespace adata {

/// The names between its slashes.
std::vector<std::string> steps_in(const std::string& path);

Error no_such_member(const std::string& parent, const std::string& name,
                     const std::vector<std::string>& names);

}  // namespace adata
