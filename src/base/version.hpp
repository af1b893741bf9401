#pragma once

#include <string>

namespace adata {

std::string version();

}  // namespace adata
