#pragma once

#include <string>
#include <vector>

#include "formats/format.hpp"
#include "io/staged_output.hpp"

namespace adata {

/// Throws if `save` would refuse this output. Call it before any long work.
void check_output(const Output& output, const std::vector<Path>& inputs);

/// Plans, writes and commits. Refusals name the first input. It fails if an input has changed since
/// it was opened. If it throws, nothing new is left on disk and any older output is whole.
void save(Dataset dataset, const Output& output, const std::vector<Path>& inputs, Task& task);

}  // namespace adata
