#pragma once

#include "smf/model/experiment.hpp"

namespace adata::smf {

/// The offsets in its block that a read has sequenced: before the gap between its mates, and after.
/// Without a gap, one of the two is empty.
using ReadSpan = std::array<Range, 2>;

/// One for each row.
std::vector<ReadSpan> read_spans(const Experiment& experiment);

}  // namespace adata::smf
