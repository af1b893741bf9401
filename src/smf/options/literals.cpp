#include "smf/options/literals.hpp"

#include "core/text.hpp"

namespace adata::smf {
namespace {

void add_items(const YAML::Node& node, std::vector<std::string>& items) {
  if (node.IsScalar() || node.IsNull()) items.push_back(node.Scalar());
  for (const auto& entry : node) {
    if (node.IsMap()) add_items(entry.first, items);
    add_items(node.IsMap() ? entry.second : YAML::Node(entry), items);
  }
}

/// Brackets within quotes stay, as in 'Time (min)'.
std::string tuples_as_lists(std::string text) {
  char quote = 0;
  for (char& c : text) {
    if (quote == 0 && (c == '(' || c == ')')) c = c == '(' ? '[' : ']';
    if (quote == 0 ? c == '\'' || c == '"' : c == quote) quote = quote == 0 ? c : '\0';
  }
  return text;
}

std::string swap_separators(std::string text) {
  for (char& c : text) c = c == ',' ? ';' : c == ';' ? ',' : c;
  return text;
}

}  // namespace

std::optional<YAML::Node> parse_literal(std::string text) {
  constexpr std::size_t kLongest = 20'000;
  // A star is YAML's alias, by which a list could hold itself.
  if (text.size() > kLongest || text.find('*') != std::string::npos) return std::nullopt;
  try {
    return YAML::Load(tuples_as_lists(std::move(text)));
  } catch (const YAML::Exception&) {
    return std::nullopt;
  }
}

std::optional<std::vector<std::string>> items_of(std::string text) {
  const bool by_semicolons = text.find(';') != std::string::npos;
  text = trimmed(text);
  if (text.find_first_of("[({'\"") != 0) return split_trimmed(text, by_semicolons ? ";" : ",");
  const auto literal = parse_literal("[" + (by_semicolons ? swap_separators(text) : text) + "]");
  if (!literal) return std::nullopt;
  std::vector<std::string> items;
  add_items(*literal, items);
  for (std::string& item : items) item = by_semicolons ? swap_separators(item) : item;
  return items;
}

}  // namespace adata::smf
