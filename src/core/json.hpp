#pragma once

#include <nlohmann/json.hpp>
#include <string>
#include <string_view>

// Slow to compile: include it only from source files, and from headers that only they share.
namespace adata {

/// Keeps keys in the order written.
using Json = nlohmann::ordered_json;

/// Parses JSON as Python writes it: its NaN and Infinity read as null. Throws Error.
Json parse_json(std::string_view text);

/// ASCII only. A negative indent gives one line.
std::string json_text(const Json& value, int indent = -1);

/// The member `key`, or null if there is none or `object` is no object.
const Json& member_of(const Json& object, std::string_view key);

}  // namespace adata
