#pragma once

#include "smf/hmm/track.hpp"

namespace adata::smf {

/// Sets uns.hmm_models and uns.hmm_log_likelihoods.
void store_models(const std::vector<TrackPtr>& tracks, const std::vector<Cohort>& cohorts,
                  Experiment& experiment);

/// For each cohort, the model in another file's uns.hmm_models of the same sample and reference
/// strand; or else the mean of that strand's models, or of all, weighted by their reads. A cohort
/// whose calls contradict such a mean gets none with states.
std::vector<CohortModel> load_models(const Dataset& source, const Track& track,
                                     const Experiment& experiment,
                                     const std::vector<Cohort>& cohorts, Task& task);

}  // namespace adata::smf
