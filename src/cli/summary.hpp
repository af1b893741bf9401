#pragma once

#include "adata/base/json.hpp"
#include "adata/ops/convert.hpp"

namespace adata::cli {

struct SummaryStyle {
  /// Only warnings and what was left out.
  bool quiet = false;
  /// One JSON object on standard output, in place of the text on standard error.
  bool json = false;
};

/// The facts and the notes.
void print_report(const Report& report, bool quiet);
Json report_as_json(const Report& report);

/// What was read, and then the report.
void print_reading(const Path& input, const Outcome& outcome, const Report& report, bool quiet);

void print_summary(const Path& input, const Output& output, const Outcome& outcome,
                   const Report& report, SummaryStyle style);

}  // namespace adata::cli
