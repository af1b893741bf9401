#pragma once

#include <string>
#include <string_view>

namespace adata {

/// Whether a spreadsheet would evaluate it. A plain number or a lone sign it leaves as it is.
bool would_run_as_formula(std::string_view text);

/// Text as one field of a CSV row.
std::string csv_quoted(std::string text);

/// The same, with an apostrophe before what would run as a formula.
std::string csv_cell(std::string_view text);

}  // namespace adata
