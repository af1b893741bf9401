#include "io/csv.hpp"

#include <csv.h>

#include "io/typed_text.hpp"

namespace adata {

bool would_run_as_formula(std::string_view text) {
  const std::size_t first = text.find_first_not_of(' ');
  if (first == std::string_view::npos ||
      std::string_view("=+-@\t\r\n").find(text[first]) == std::string_view::npos)
    return false;
  return text != "+" && text != "-" && !parse_typed_number(std::string(text));
}

std::string csv_cell(std::string_view text) {
  return csv_quoted((would_run_as_formula(text) ? "'" : "") + std::string(text));
}

std::string csv_quoted(std::string text) {
  // Spreadsheets in many countries cut at semicolons.
  if (text.find_first_of(",;\"\t\r\n") == std::string::npos) return text;
  std::string quoted(csv_write(nullptr, 0, text.data(), text.size()), '\0');
  csv_write(quoted.data(), quoted.size(), text.data(), text.size());
  return quoted;
}

}  // namespace adata
