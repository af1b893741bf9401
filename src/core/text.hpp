#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "adata/bytes.hpp"

namespace adata {

bool is_ascii(std::string_view text);

/// Spells each byte that is not valid UTF-8 as \xNN. Returns whether there were any.
bool escape_invalid_utf8(std::string& text);

std::u32string to_code_points(std::string_view valid_utf8);

/// Appends a code point as UTF-8; an impossible one becomes U+FFFD.
void append_code_point(std::string& text, char32_t code_point);

/// Only A to Z change, whatever the locale.
std::string lower_case(std::string_view text);
std::string replace_all(std::string text, char from, char to);

std::string trimmed(std::string_view text);

/// Cut at each of the characters in `separators`.
std::vector<std::string> split_trimmed(std::string_view text, std::string_view separators);

/// Takes a decimal comma too, unless it could be a thousands separator.
std::optional<double> parse_decimal(std::string text);

/// "1,234,567".
std::string with_commas(std::int64_t number);

/// "1 cell", "2,000 cells".
std::string counted(std::int64_t number, std::string_view noun);

/// "3.4 GB", in powers of 1,000.
std::string describe_bytes(double bytes);

/// "a, b, c", cut short when there are many, or "none".
std::string list_names(const std::vector<std::string>& names);

/// Spells out control characters, so that a name from a file cannot act on a terminal.
std::string printable(std::string_view text);

/// Lines of printable cells, in columns.
std::string aligned(const std::vector<std::vector<std::string>>& rows);

/// "parent/name", or "name" at the top.
std::string join_path(std::string_view parent, std::string_view name);

std::string encode_base64(ByteView bytes);

/// Nothing if the text is not base64. White space is ignored.
std::optional<Bytes> decode_base64(std::string_view text);

}  // namespace adata
