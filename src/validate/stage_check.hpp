#pragma once

#include "adata/dataset.hpp"
#include "core/json.hpp"
#include "validate/registry.hpp"

namespace adata::schema {

/// The latest stage of this registry that the history has a step for.
std::optional<std::string> recorded_stage(const Json& provenance, const Registry& registry);

/// Notes as errors the keys of a stage, and of those that it requires, that are missing, have
/// another dtype, or lack what they depend on. Reads no data.
void check_stage(const Dataset& dataset, const Registry& registry, const std::string& stage,
                 Summary& summary);

}  // namespace adata::schema
