#pragma once

#include "adata/dataset.hpp"
#include "validate/registry.hpp"

namespace adata::schema {

/// Reports as errors the keys of a stage, and of those that it requires, that are missing, have
/// another dtype, or lack what they depend on. Reads no data.
void check_stage(const Dataset& dataset, const Registry& registry, const std::string& stage,
                 Summary& summary);

}  // namespace adata::schema
