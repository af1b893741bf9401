#pragma once

#include "adata/dataset.hpp"
#include "core/json.hpp"

namespace adata {

inline constexpr std::array<std::string_view, 8> kSlots{"obs",    "var",  "obsm", "varm",
                                                        "layers", "obsp", "varp", "uns"};

/// The columns or members of a slot that a registry can name.
const Mapping& members_of(const Dataset& dataset, std::string_view slot);

/// The live schema: a dtype for each column, a dtype and shape for each array, and `uns_keys`.
Json snapshot_of(const Dataset& dataset);

/// Warns of each way in which the Dataset differs from a recorded snapshot.
void compare_with_snapshot(const Dataset& dataset, const Json& recorded, Summary& summary);

}  // namespace adata
