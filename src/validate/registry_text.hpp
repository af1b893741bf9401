#pragma once

#include "adata/validate.hpp"
#include "validate/registry.hpp"

namespace adata::schema {

/// The whole registry, or one stage. As YAML or JSON, the whole is a registry file again.
std::string show_registry(const Registry& registry, const std::string& stage, TextFormat format);

/// What makes a key and what it needs. Takes "leiden", "obs.leiden" or "obs/leiden".
std::string explain_key(const Registry& registry, const std::string& key);

/// "a + b OR c", or "none".
std::string describe_needs(const Key& key);

}  // namespace adata::schema
