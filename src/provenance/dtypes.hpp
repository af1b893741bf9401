#pragma once

#include <optional>
#include <string>

#include "adata/element.hpp"

namespace adata {

/// A dtype as written in a registry, in its standard spelling; nothing if it is none.
std::optional<std::string> registry_dtype(const std::string& written);

/// The element's dtype as NumPy and pandas name it, or "mapping", "dataframe" and the like.
std::string live_dtype(const Element& element);

/// Whether an element has a registry's dtype, which may be a family such as "float".
bool has_dtype(const Element& element, const std::string& dtype);

}  // namespace adata
