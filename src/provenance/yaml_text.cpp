#include "provenance/yaml_text.hpp"

#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <cctype>

namespace adata {
namespace {

/// Whether no YAML reader would take it for a number, a truth value or null.
bool is_plain_word(const std::string& text) {
  const auto in_word = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_' || c == '.'; };
  bool truth = false;
  return !text.empty() && std::isalpha(static_cast<unsigned char>(text[0])) != 0 &&
         std::ranges::all_of(text, in_word) &&
         !YAML::convert<bool>::decode(YAML::Node(text), truth) && !YAML::IsNullString(text);
}

void emit(const Json& value, YAML::Emitter& out) {
  if (value.is_object()) {
    out << (value.empty() ? YAML::Flow : YAML::Block) << YAML::BeginMap;
    for (const auto& item : value.items()) {
      emit(item.key(), out);
      emit(item.value(), out);
    }
    out << YAML::EndMap;
  } else if (value.is_array()) {
    out << YAML::Flow << YAML::BeginSeq;
    for (const Json& item : value) emit(item, out);
    out << YAML::EndSeq;
  } else if (value.is_string()) {
    const auto text = value.get<std::string>();
    is_plain_word(text) ? out << text : out << YAML::DoubleQuoted << text;
  } else if (value.is_null()) {
    out << YAML::Null;
  } else {
    out << json_text(value);
  }
}

}  // namespace

std::string yaml_text(const Json& value) {
  YAML::Emitter out;
  emit(value, out);
  return std::string(out.c_str()) + "\n";
}

}  // namespace adata
