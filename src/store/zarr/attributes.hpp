#pragma once

#include "adata/base/json.hpp"
#include "adata/store/node.hpp"

namespace adata::zarr {

/// A scalar, or a flat list of one kind, as an array. Anything else is Unsupported.
Stored attribute_from_json(const Json& value);

Json attributes_json(const Attributes& attributes);

}  // namespace adata::zarr
