#pragma once

#include "smf/experiment.hpp"
#include "smf/input/settings.hpp"

namespace adata::smf {

/// For each chosen site type, adds every used read's autocorrelation to obsm and its nucleosome
/// repeat length to obs, and each cohort's curve and median to uns.
void add_spacing(Experiment& experiment, const std::vector<Cohort>& cohorts,
                 const Settings& settings, Task& task);

}  // namespace adata::smf
