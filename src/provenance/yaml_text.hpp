#pragma once

#include "core/json.hpp"

namespace adata {

/// YAML that reads back as this JSON: strings are quoted, and empty lists are `[]`.
std::string yaml_text(const Json& value);

}  // namespace adata
