#pragma once

#include <map>

#include "formats/loom/write/loom_file.hpp"

namespace adata::loom {

/// How the text of a loom's attributes is stored, which loompy ties to the version of the spec.
/// In 3.0.0 each string takes at least 32 bytes that HDF5 cannot compress, even if it is one of two
/// labels. In 2.0.1 the strings of an attribute are padded to one width, and compress well.
struct TextLayout {
  bool version_2 = false;
  /// By the path of the attribute. Empty in 3.0.0.
  std::map<std::string, std::size_t> widths;
};

/// Reads the text if 2.0.1 is in question.
TextLayout plan_text_layout(const LoomFile& loom, const WriteOptions& options, Task& task);

}  // namespace adata::loom
