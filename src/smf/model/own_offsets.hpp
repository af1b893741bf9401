#pragma once

#include "smf/model/experiment.hpp"

namespace adata::smf {

/// For each row, the offsets of its block at which it speaks for its read, so that no base of a
/// read counts twice. Regions that overlap meet in the middle, and one within another gets nothing.
/// Only rows that are `eligible` get any. The experiment must be located.
std::vector<Range> own_offsets(const Experiment& experiment, const Molecules::RowTest& eligible);

}  // namespace adata::smf
