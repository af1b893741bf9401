#pragma once

#include <yaml-cpp/yaml.h>

#include <optional>
#include <string>
#include <vector>

// Lists and mappings as people type them: in JSON or Python, both of which YAML's flow style reads.
namespace adata::smf {

/// Nothing if the text is no literal.
std::optional<YAML::Node> parse_literal(std::string text);

/// The words and numbers of a literal however it is nested, or of a bare list: ["a", "b"],
/// ('a', 'b') and a,b are the same. If there are semicolons they separate, and commas do not.
std::optional<std::vector<std::string>> items_of(std::string text);

}  // namespace adata::smf
