#pragma once

#include "ops/open.hpp"
#include "ops/save.hpp"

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

/// The cells and genes that `save` will write: raw's genes, if that is a loom's main matrix.
Shape saved_shape(const Dataset& dataset, const Output& output);

/// Converts one file. What else there is to tell about it goes to the task's report.
Outcome convert(Input input, Output output, Task& task);

}  // namespace adata
