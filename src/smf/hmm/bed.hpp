#pragma once

#include "adata/task.hpp"
#include "io/staged_output.hpp"

namespace adata::smf {

struct BedJob {
  Path input;
  /// A group, or one class.
  std::string features = "footprint";
  bool merged = false;
};

/// Writes an hmm stage's features as sorted BED12: a line for each read that has any, and a block
/// for each feature.
void write_bed(const BedJob& job, Destination output, Task& task);

}  // namespace adata::smf
