#pragma once

#include "smf/model/experiment.hpp"

// The steps of reading an Experiment that say where each read lies.
namespace adata::smf::layout {

/// Sets each read's span, and its gap if the file records that.
void read_extents(Experiment& experiment, const Table& var);

/// Version 0.2.0 did not record gaps. That of a pair is then the stretch that lacks most calls.
void infer_unrecorded_gaps(Experiment& experiment, Task& task);

}  // namespace adata::smf::layout
