#pragma once

#include "smf/experiment.hpp"

namespace adata::smf {

/// For each row, the offsets in its block that lie between its mates; empty if none do. For a file
/// that does not record them, they are the stretch of the pair that lacks most calls.
std::vector<Range> unsequenced_gaps(const Experiment& experiment, Task& task);

/// The parts of `span` on either side of `gap`, without empty ones.
std::vector<Range> sequenced_parts(Range span, Range gap);

}  // namespace adata::smf
