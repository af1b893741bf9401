#pragma once

#include <string>
#include <string_view>

// Character references such as &#233; and &eacute;, in which looms store text that is not ASCII.
namespace adata::loom {

/// Decodes, once, every reference that ends in a semicolon.
std::string decode_references(std::string text);

/// The inverse, and ASCII wherever a reference can say the same. `&` is escaped only where loompy
/// would otherwise see a reference.
std::string encode_references(std::string text);

}  // namespace adata::loom
