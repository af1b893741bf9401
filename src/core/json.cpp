#include "core/json.hpp"

#include <algorithm>
#include <array>

#include "adata/error.hpp"

namespace adata {
namespace {

/// The length of the string, quotes included, at the start of `text`.
std::size_t quoted_length(std::string_view text) {
  std::size_t at = 1;
  while (at < text.size() && text[at] != '"') at += text[at] == '\\' ? 2 : 1;
  return std::min(at + 1, text.size());
}

/// Also refuses nesting that would overflow the stack when the value is copied or printed.
std::string as_standard_json(std::string_view text) {
  constexpr int kMaxDepth = 200;
  constexpr std::array<std::string_view, 3> kPythonWords{"NaN", "Infinity", "-Infinity"};
  std::string standard;
  for (int depth = 0; !text.empty();) {
    const char next = text.front();
    depth +=
        static_cast<int>(next == '[' || next == '{') - static_cast<int>(next == ']' || next == '}');
    if (depth > kMaxDepth)
      throw Error(Code::Limit, "its JSON is nested past the limit of 200", "Flatten it");

    const auto* word = std::ranges::find_if(
        kPythonWords, [&](std::string_view candidate) { return text.starts_with(candidate); });
    const bool replaced = word != kPythonWords.end();
    const std::size_t length = replaced ? word->size() : next == '"' ? quoted_length(text) : 1;
    standard += replaced ? "null" : text.substr(0, length);
    text.remove_prefix(length);
  }
  return standard;
}

}  // namespace

Json parse_json(std::string_view text) {
  try {
    return Json::parse(as_standard_json(text));
  } catch (const Json::parse_error& mistake) {
    throw damaged("its JSON is not valid at byte " + std::to_string(mistake.byte));
  } catch (const Json::out_of_range&) {
    throw damaged("its JSON holds a number that is out of range");
  }
}

std::string json_text(const Json& value, int indent) {
  return value.dump(indent, ' ', true, Json::error_handler_t::replace);
}

const Json& member_of(const Json& object, std::string_view key) {
  static const Json kNull;
  const auto found = object.find(key);
  return found == object.end() ? kNull : *found;
}

}  // namespace adata
