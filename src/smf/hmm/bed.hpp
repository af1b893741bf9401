#pragma once

#include "adata/base/context.hpp"

namespace adata::smf {

struct BedJob {
  Path input;
  Path output;
  bool overwrite = false;
  /// A group, or one class.
  std::string features = "footprint";
  bool merged = false;
};

/// Writes an hmm stage's features as sorted BED12: a line for each read that has any, and a block
/// for each feature. Returns the number of lines.
Index write_bed(const BedJob& job, Context& context);

}  // namespace adata::smf
