#pragma once

#include "adata/inspect.hpp"

namespace adata::cli {

/// "csr_matrix float32 3 x 4, 5 stored values".
std::string describe_outline(const Outline& outline);

/// The members, indented by level, with or without their descriptions.
std::string outline_tree(const Outline& outline, unsigned depth, bool described);

std::string outline_json(const Outline& outline, unsigned depth);

}  // namespace adata::cli
