#pragma once

#include "smf/experiment.hpp"
#include "smf/input/settings.hpp"

namespace adata::smf {

/// Adds uns["positionwise_result"], with a sites x sites matrix for each method and cohort, and
/// beside it their read counts and positions. The matrices are computed as they are written.
void add_positionwise_statistics(Experiment& experiment, const std::vector<Cohort>& cohorts,
                                 const Settings& settings, Task& task);

}  // namespace adata::smf
