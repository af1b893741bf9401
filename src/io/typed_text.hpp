#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "adata/error.hpp"
#include "core/file.hpp"

// Small files that people type or save from a spreadsheet.
namespace adata {

void drop_byte_order_mark(std::string& text);

/// Up to 64 MiB of UTF-8 from a file or a pipe, gzipped or not, less any byte order mark.
std::string read_text_file(const Path& path);

std::string trimmed(std::string_view text);

/// Cut at each of the characters in `separators`.
std::vector<std::string> split_trimmed(std::string_view text, std::string_view separators);

/// Trimmed, with any kind of line ending.
std::vector<std::string> lines_of(std::string_view text);

/// Whether it has only the separators and quotes of a spreadsheet's empty row.
bool is_blank_line(std::string_view line);

/// Takes a decimal comma too, unless it could be a thousands separator.
std::optional<double> parse_typed_number(std::string text);

struct TypedRow {
  /// Counted from 1, as a spreadsheet shows it.
  int number;
  std::vector<std::string> cells;

  /// Empty beyond the row's end.
  std::string cell(std::size_t column) const { return column < cells.size() ? cells[column] : ""; }
  bool is_blank() const;

  /// The position of the cell with this text in any letter case.
  std::optional<std::size_t> find(std::string_view text) const;
};

/// CSV with this separator, its cells trimmed.
std::vector<TypedRow> parse_rows(std::string text, char separator);

struct TypedTable {
  TypedRow header;
  /// Without blank ones.
  std::vector<TypedRow> rows;
  char separator;
};

/// Reads CSV with commas, semicolons, tabs or bars. The header is the first row that `is_header`
/// accepts, so titles may come above it. Nothing if there is no such row.
std::optional<TypedTable> read_typed_table(const Path& path,
                                           const std::function<bool(const TypedRow&)>& is_header);

Origin row_origin(const Path& path, int number);

/// JSON, Python or bare: ["a", "b"], ('a', 'b'), [a,b] and a,b are all the same.
std::vector<std::string> parse_typed_list(std::string text);

}  // namespace adata
