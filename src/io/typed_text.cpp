#include "io/typed_text.hpp"

#include <csv.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "core/text.hpp"
#include "io/line_reader.hpp"

namespace adata {
std::vector<TypedRow> parse_rows(std::string text, char separator) {
  // libcsv would take each half of CR LF for the end of a row.
  const bool has_line_feeds = text.find('\n') != std::string::npos;
  if (has_line_feeds) std::erase(text, '\r');

  std::vector<TypedRow> rows{{1, {}}};
  const auto add_cell = [](void* cell, std::size_t size, void* state) {
    static_cast<std::vector<TypedRow>*>(state)->back().cells.push_back(
        trimmed({static_cast<const char*>(cell), size}));
  };
  const auto end_row = [](int /*terminator*/, void* state) {
    auto& all = *static_cast<std::vector<TypedRow>*>(state);
    all.push_back({all.back().number + 1, {}});
  };
  csv_parser parser{};
  csv_init(&parser, CSV_REPALL_NL);
  const std::unique_ptr<csv_parser, decltype(&csv_free)> cleanup(&parser, csv_free);
  csv_set_delim(&parser, separator);
  csv_set_space_func(&parser, [](unsigned char c) { return static_cast<int>(c == ' '); });
  if (csv_parse(&parser, text.data(), text.size(), add_cell, end_row, &rows) != text.size())
    throw std::bad_alloc();
  csv_fini(&parser, add_cell, end_row, &rows);
  return rows;
}

void drop_byte_order_mark(std::string& text) {
  constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";
  if (text.starts_with(kByteOrderMark)) text.erase(0, kByteOrderMark.size());
}

std::string read_text_file(const Path& path) {
  constexpr std::size_t kLargestTable = 64 * kMiB;
  return within({path.string(), {}}, [&] {
    const InputFile file = open_input(path, kLargestTable);
    const bool too_large = file.bytes.size > kLargestTable;
    std::string text = too_large ? "" : LineReader(file).remainder(kLargestTable);
    if (too_large || text.size() > kLargestTable)
      throw Error(Code::Limit, "is past the limit of 64 MiB for a table", "Check the path");
    if (escape_invalid_utf8(text) || text.find('\0') != std::string::npos) {
      throw Error(Code::WrongFormat, "is not UTF-8 text", "Save it as CSV UTF-8");
    }
    return text;
  });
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

std::vector<std::string> lines_of(std::string_view text) {
  return split_trimmed(text, text.find('\n') != std::string_view::npos ? "\n" : "\r");
}

bool is_blank_line(std::string_view line) {
  return line.find_first_not_of(",;|\t\" ") == std::string_view::npos;
}

std::optional<double> parse_typed_number(std::string text) {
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

bool TypedRow::is_blank() const { return std::ranges::all_of(cells, &std::string::empty); }

std::optional<std::size_t> TypedRow::find(std::string_view text) const {
  const auto found = std::ranges::find(cells, lower_case(text), lower_case);
  return found != cells.end() ? std::optional<std::size_t>(found - cells.begin()) : std::nullopt;
}

std::optional<TypedTable> read_typed_table(const Path& path,
                                           const std::function<bool(const TypedRow&)>& is_header) {
  const std::string text = read_text_file(path);
  for (const char separator : {',', ';', '\t', '|'}) {
    std::vector<TypedRow> rows = parse_rows(text, separator);
    std::erase_if(rows, [](const TypedRow& row) { return row.is_blank(); });
    const auto header = std::ranges::find_if(rows, is_header);
    if (header != rows.end()) return TypedTable{*header, {header + 1, rows.end()}, separator};
  }
  return std::nullopt;
}

Origin row_origin(const Path& path, int number) {
  return {path.string(), "row " + std::to_string(number)};
}

std::vector<std::string> parse_typed_list(std::string text) {
  std::erase_if(
      text, [](char c) { return std::string_view("[]()'\"").find(c) != std::string_view::npos; });
  if (trimmed(text).empty()) return {};
  return split_trimmed(text, text.find(';') != std::string::npos ? ";" : ",");
}

}  // namespace adata
