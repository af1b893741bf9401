#include "io/csv.hpp"

#include <iomanip>
#include <sstream>

#include "core/text.hpp"

namespace adata {

bool would_run_as_formula(std::string_view text) {
  const std::size_t first = text.find_first_not_of(' ');
  if (first == std::string_view::npos ||
      std::string_view("=+-@\t\r\n").find(text[first]) == std::string_view::npos)
    return false;
  return text != "+" && text != "-" && !parse_decimal(std::string(text));
}

std::string csv_cell(std::string_view text) {
  return csv_quoted((would_run_as_formula(text) ? "'" : "") + std::string(text));
}

std::string csv_quoted(std::string text) {
  // Spreadsheets in many countries cut at semicolons.
  if (text.find_first_of(",;\"\t\r\n") == std::string::npos) return text;
  std::ostringstream quoted;
  quoted << std::quoted(text, '"', '"');
  return quoted.str();
}

}  // namespace adata
