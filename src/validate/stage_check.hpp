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

/// The version for a file whose history begins with this step: the oldest that has such a stage
/// and whose keys the file holds, so that programs which know no later one still take it.
std::string oldest_version_for(const Dataset& dataset, const std::string& step);

}  // namespace adata::schema
