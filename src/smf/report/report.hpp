#pragma once

#include "adata/task.hpp"
#include "io/staged_output.hpp"

namespace adata::smf {

/// Writes one self-contained HTML page with the figures that a file has the data for, at any stage
/// from raw on.
void write_report(const Path& input, Destination output, Task& task);

}  // namespace adata::smf
