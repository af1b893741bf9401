#include "formats/loom/references.hpp"

#include <gumbo.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <optional>

#include "core/text.hpp"

namespace adata::loom {
namespace {

/// Longer than any of HTML's names.
constexpr std::size_t kLongestReference = 40;

/// What an HTML parser makes of plain text. It alone knows the 2,000 named references.
std::string parsed_as_html(std::string_view text) {
  // The leading letter keeps the parser from dropping a result that is only white space.
  const std::string page = std::string("x").append(text);
  GumboOutput* output = gumbo_parse(page.c_str());
  const auto child = [](const GumboNode* node, unsigned position) {
    return static_cast<const GumboNode*>(node->v.element.children.data[position]);
  };
  const GumboNode* body = child(output->root, 1);
  std::string parsed = child(body, 0)->v.text.text + 1;
  gumbo_destroy_output(&kGumboDefaultOptions, output);
  return parsed;
}

/// The length of what could be a reference's name or number, at the start of `text`.
std::size_t name_length(std::string_view text) {
  const std::size_t limit = std::min(text.size(), kLongestReference);
  std::size_t length = text.starts_with('#') ? 1 : 0;
  while (length < limit && std::isalnum(static_cast<unsigned char>(text[length])) != 0) ++length;
  return length;
}

/// HTML reads these numbers as Windows-1252, not as the control characters of Unicode.
bool is_windows_code(std::uint32_t code) { return code >= 0x80 && code <= 0x9f; }

std::optional<std::string> decode_number(std::string_view digits, std::string_view reference) {
  const bool hexadecimal = digits.starts_with('x') || digits.starts_with('X');
  digits.remove_prefix(hexadecimal ? 1 : 0);
  std::uint32_t code = 0;
  const char* end = digits.data() + digits.size();
  if (digits.empty() ||
      std::from_chars(digits.data(), end, code, hexadecimal ? 16 : 10).ptr != end) {
    return std::nullopt;
  }
  if (is_windows_code(code)) return parsed_as_html(reference);
  std::string character;
  append_code_point(character, code == 0 ? U'\ufffd' : code);
  return character;
}

/// Takes "&name;".
std::optional<std::string> decode_one(std::string_view reference) {
  const std::string_view name = reference.substr(1, reference.size() - 2);
  if (name.starts_with('#')) return decode_number(name.substr(1), reference);
  std::string parsed = parsed_as_html(reference);
  // A semicolon left over means that the name was unknown, or only its beginning known.
  if (parsed.size() > 1 && parsed.back() == ';') return std::nullopt;
  return parsed;
}

}  // namespace

std::string decode_references(std::string text) {
  if (text.find('&') == std::string::npos) return text;
  std::string decoded;
  for (std::string_view rest = text; !rest.empty();) {
    if (rest.front() == '&') {
      const std::string_view reference = rest.substr(0, name_length(rest.substr(1)) + 2);
      if (const auto character = reference.ends_with(';') ? decode_one(reference) : std::nullopt) {
        decoded += *character;
        rest.remove_prefix(reference.size());
        continue;
      }
    }
    decoded += rest.front();
    rest.remove_prefix(1);
  }
  return decoded;
}

std::string encode_references(std::string text) {
  if (is_ascii(text) && text.find('&') == std::string::npos) return text;
  std::string escaped;
  for (std::string_view rest = text; !rest.empty(); rest.remove_prefix(1)) {
    escaped += rest.front();
    if (rest.front() != '&') continue;
    std::string_view start = rest.substr(0, name_length(rest.substr(1)) + 1);
    if (rest.substr(start.size()).starts_with(';')) start = rest.substr(0, start.size() + 1);
    if (start.size() > 2 && parsed_as_html(start) != start) escaped += "#38;";
  }
  std::string encoded;
  for (const char32_t character : to_code_points(escaped)) {
    if (character < 0x80 || is_windows_code(character)) {
      append_code_point(encoded, character);
    } else {
      encoded.append("&#").append(std::to_string(character)).append(";");
    }
  }
  return encoded;
}

}  // namespace adata::loom
