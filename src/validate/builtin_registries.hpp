#pragma once

#include <span>
#include <string_view>

namespace adata::schema {

/// The YAML files in registries/, oldest first. The build generates the definition.
std::span<const std::string_view> builtin_registry_texts();

}  // namespace adata::schema
