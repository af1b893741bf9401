#pragma once

#include <string>

#include "adata/formats/format.hpp"
#include "adata/store/staged_output.hpp"

namespace adata {

/// Where and how a Dataset is saved.
struct Output {
  Path path;
  /// Empty: by the extension.
  std::string format;
  WriteOptions options;
  bool overwrite = false;
  /// Plan, and report as usual, but write nothing.
  bool dry_run = false;
};

struct Conversion {
  Path input;
  /// Empty: by the content.
  std::string input_format;
  ReadOptions read;
  Output output;
};

struct Converted {
  std::string input_format;
  std::string output_format;
  Shape shape;
};

/// Converts one file. What there is to tell about it goes to the context's report. If it throws,
/// nothing new is left on disk and any older output is whole.
Converted convert(const Conversion& conversion, Context& context);

}  // namespace adata
