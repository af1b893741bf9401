#pragma once

#include "adata/element.hpp"
#include "core/json.hpp"

// JSON as a mapping that anndata reads, and back.
namespace adata {

/// A list of one kind of scalar becomes an array, and any other a mapping keyed 000, 001 and so on.
/// Null becomes the text "None", as older anndata has no encoding for it.
Element uns_from_json(const Json& value);

/// Elements that JSON has no form for become null.
Json json_from_uns(const Element& element);

}  // namespace adata
