#pragma once

#include "adata/ops/open.hpp"
#include "adata/ops/save.hpp"

namespace adata {

/// What a summary says of a Dataset that was read and saved.
struct Outcome {
  std::string input_format;
  Shape shape;
  const char* row_noun = "cell";
  const char* column_noun = "gene";
  /// If it is not the shape that was read.
  std::optional<Shape> written;
  /// Inputs beyond the first that count as much as it does.
  Index further_inputs = 0;
};

/// Checks that each option given has a use between these formats, and sends it where it is used.
void settle_options(ReadOptions& read, WriteOptions& write, const Format& from, const Format& to);

/// Converts one file. What else there is to tell about it goes to the context's report.
Outcome convert(Input input, Output output, Context& context);

}  // namespace adata
