#pragma once

#include "smf/hmm/mark.hpp"

namespace adata::smf {

/// A model for each cohort: its own, or failing that the first that can be fitted of its reference
/// strand's and that of all reads. A cohort whose calls show one state gets none with states.
MarkModels fit_models(const MarkCalls& calls, const HmmOptions& options, Task& task);

/// Says that these cohorts have no features, and why.
void note_one_state(const std::vector<std::string>& cohorts, const MarkCalls& calls,
                    Summary& summary);

}  // namespace adata::smf
