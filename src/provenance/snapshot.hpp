#pragma once

#include <optional>
#include <string>

#include "adata/dataset.hpp"
#include "adata/element.hpp"
#include "core/json.hpp"

// A Dataset's keys with their dtypes, as snapshots, sidecars and registries name them.
namespace adata {

inline constexpr std::array<std::string_view, 8> kSlots{"obs",    "var",  "obsm", "varm",
                                                        "layers", "obsp", "varp", "uns"};

/// The columns or members of a slot that a registry can name.
const Mapping& members_of(const Dataset& dataset, std::string_view slot);

/// The live schema: a dtype for each column, a dtype and shape for each array, and `uns_keys`.
Json snapshot_of(const Dataset& dataset);

/// Warns of each way in which the Dataset differs from a recorded snapshot.
void compare_with_snapshot(const Dataset& dataset, const Json& recorded, Summary& summary);

/// A dtype as written in a registry, in its standard spelling; nothing if it is none.
std::optional<std::string> registry_dtype(const std::string& written);

/// The element's dtype as NumPy and pandas name it, or "mapping", "dataframe" and the like.
std::string live_dtype(const Element& element);

/// Whether an element has a registry's dtype, which may be a family such as "float".
bool has_dtype(const Element& element, const std::string& dtype);

}  // namespace adata
