#pragma once

#include "adata/element.hpp"
#include "core/json.hpp"

namespace adata {

/// "a against b" for two values as a Difference shows them. Long ones are cut to the place where
/// they part.
std::string text_difference(const std::string& first, const std::string& second);

/// The object or list that a single string spells, if it does.
std::optional<Json> json_in(const Element& element);

/// Where two values first differ, whatever the order of their keys and the spelling of their
/// numbers.
std::optional<std::string> json_difference(const Json& first, const Json& second);

}  // namespace adata
