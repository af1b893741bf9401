#include "core/text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <openssl/evp.h>
#include <utf8.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <iterator>
#include <memory>
#include <utility>

#include "adata/bytes.hpp"
#include "adata/named.hpp"

namespace adata {

bool is_ascii(std::string_view text) {
  std::uint64_t bits = 0;
  for (; text.size() >= sizeof bits; text.remove_prefix(sizeof bits))
    bits |= load<std::uint64_t>(text_bytes(text).data());
  for (const char c : text) bits |= static_cast<unsigned char>(c);
  return (bits & 0x8080808080808080) == 0;
}

bool escape_invalid_utf8(std::string& text) {
  if (is_ascii(text) || utf8::is_valid(text.begin(), text.end())) return false;
  std::string escaped;
  for (auto rest = text.begin(); rest != text.end();) {
    const auto invalid = utf8::find_invalid(rest, text.end());
    escaped.append(rest, invalid);
    rest = invalid;
    if (rest != text.end())
      escaped += fmt::format("\\x{:02x}", static_cast<unsigned char>(*rest++));
  }
  text = std::move(escaped);
  return true;
}

std::u32string to_code_points(std::string_view valid_utf8) {
  std::u32string code_points;
  utf8::utf8to32(valid_utf8.begin(), valid_utf8.end(), std::back_inserter(code_points));
  return code_points;
}

void append_code_point(std::string& text, char32_t code_point) {
  const bool possible = code_point <= 0x10ffff && (code_point < 0xd800 || code_point > 0xdfff);
  utf8::unchecked::append(possible ? code_point : U'\ufffd', std::back_inserter(text));
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return lower;
}

std::string replace_all(std::string text, char from, char to) {
  std::ranges::replace(text, from, to);
  return text;
}

std::string trimmed(std::string_view text) {
  constexpr std::array<std::string_view, 5> kSpaces{" ", "\t", "\r", "\n", "\u00a0"};
  for (std::size_t before = 0; std::exchange(before, text.size()) != text.size();) {
    for (const std::string_view space : kSpaces) {
      if (text.starts_with(space)) text.remove_prefix(space.size());
      if (text.ends_with(space)) text.remove_suffix(space.size());
    }
  }
  return std::string(text);
}

std::vector<std::string> split_trimmed(std::string_view text, std::string_view separators) {
  std::vector<std::string> parts;
  for (std::size_t at = 0; at <= text.size();) {
    const std::size_t end = std::min(text.find_first_of(separators, at), text.size());
    parts.push_back(trimmed(text.substr(at, end - at)));
    at = end + 1;
  }
  return parts;
}

std::optional<double> parse_decimal(std::string text) {
  const std::size_t comma = text.find(',');
  if (comma != std::string::npos && (text.size() - comma != 4 || text.starts_with("0,")))
    text[comma] = '.';
  double number = 0;
  const char* end = text.data() + text.size();
  const auto result = std::from_chars(text.data(), end, number);
  return result.ec == std::errc() && result.ptr == end && std::isfinite(number)
             ? std::optional(number)
             : std::nullopt;
}

std::string with_commas(std::int64_t number) { return fmt::to_string(fmt::group_digits(number)); }

std::string counted(std::int64_t number, std::string_view noun) {
  return fmt::format("{} {}{}", with_commas(number), noun, number == 1 ? "" : "s");
}

std::string describe_bytes(double bytes) {
  constexpr std::array kUnits{"B", "kB", "MB", "GB", "TB", "PB"};
  std::size_t unit = 0;
  for (; bytes >= 999.5 && unit + 1 < kUnits.size(); ++unit) bytes /= 1000;
  return fmt::format("{:.{}f} {}", bytes, unit > 0 && bytes < 99.95 ? 1 : 0, kUnits.at(unit));
}

std::string list_names(const std::vector<std::string>& names) {
  constexpr std::ptrdiff_t kMostShown = 200;
  if (names.empty()) return "none";
  const std::ptrdiff_t shown = std::min(std::ssize(names), kMostShown);
  std::string list = fmt::format("{}", fmt::join(names.begin(), names.begin() + shown, ", "));
  if (shown < std::ssize(names)) list += fmt::format(" and {} more", std::ssize(names) - shown);
  return list;
}

std::string printable(std::string_view text) {
  std::string valid(text);
  escape_invalid_utf8(valid);
  std::string shown;
  for (const char32_t character : to_code_points(valid)) {
    if (character < 0x20 || (character >= 0x7f && character < 0xa0)) {
      shown += fmt::format("\\x{:02x}", static_cast<unsigned>(character));
    } else {
      append_code_point(shown, character);
    }
  }
  return shown;
}

std::string aligned(const std::vector<std::vector<std::string>>& rows) {
  constexpr std::size_t kWidest = 60;  // One long cell must not push all the others aside.
  const auto width_of = [](const std::string& cell) {
    return to_code_points(printable(cell)).size();
  };
  std::vector<std::size_t> widths;
  for (const auto& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t i = 0; i < row.size(); ++i)
      widths[i] = std::max(widths[i], std::min(width_of(row[i]), kWidest));
  }
  std::string text;
  for (const auto& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i) {
      text += printable(row[i]);
      if (i + 1 < row.size())
        text.append(widths[i] - std::min(widths[i], width_of(row[i])) + 2, ' ');
    }
    text += '\n';
  }
  return text;
}

std::string unique_name(const std::string& name,
                        const std::function<bool(const std::string&)>& taken) {
  std::string candidate = name;
  for (int suffix = 1; taken(candidate); ++suffix) candidate = fmt::format("{}_{}", name, suffix);
  return candidate;
}

std::string join_path(std::string_view parent, std::string_view name) {
  return parent.empty() ? std::string(name) : fmt::format("{}/{}", parent, name);
}

std::string encode_base64(ByteView bytes) {
  std::string text((bytes.size() + 2) / 3 * 4, '\0');
  EVP_EncodeBlock(reinterpret_cast<unsigned char*>(text.data()),
                  reinterpret_cast<const unsigned char*>(bytes.data()),
                  static_cast<int>(bytes.size()));
  return text;
}

std::optional<Bytes> decode_base64(std::string_view text) {
  const std::unique_ptr<EVP_ENCODE_CTX, decltype(&EVP_ENCODE_CTX_free)> state(EVP_ENCODE_CTX_new(),
                                                                              EVP_ENCODE_CTX_free);
  if (!state) throw std::bad_alloc();
  Bytes bytes(text.size() + 3);
  auto* out = reinterpret_cast<unsigned char*>(bytes.data());
  int size = 0;
  int last = 0;
  EVP_DecodeInit(state.get());
  if (EVP_DecodeUpdate(state.get(), out, &size, reinterpret_cast<const unsigned char*>(text.data()),
                       static_cast<int>(text.size())) < 0 ||
      EVP_DecodeFinal(state.get(), out + size, &last) < 0) {
    return std::nullopt;
  }
  bytes.resize(size + last);
  return bytes;
}

}  // namespace adata
