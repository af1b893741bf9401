#pragma once

#include "adata/array.hpp"
#include "core/json.hpp"

namespace adata {

/// A scalar, or a flat list of one kind, as an array; null for anything else.
ArrayPtr array_from_json(const Json& value);

/// A scalar, or lists nested as deep as the array's rank.
Json json_from_array(const Array& array);

}  // namespace adata
