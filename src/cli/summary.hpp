#pragma once

#include "adata/ops/convert.hpp"

namespace adata::cli {

struct SummaryStyle {
  /// Only warnings and what was left out.
  bool quiet = false;
  /// One JSON object on standard output, in place of the text on standard error.
  bool json = false;
};

void print_summary(const Path& input, const Output& output, const Outcome& outcome,
                   const Report& report, SummaryStyle style);

/// Only the notes, for a command whose result is no Dataset.
void print_notes(const Report& report, bool quiet);

}  // namespace adata::cli
