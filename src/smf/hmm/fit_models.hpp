#pragma once

#include "smf/hmm/track.hpp"
#include "smf/input/settings.hpp"

namespace adata::smf {

inline constexpr std::array<std::string_view, 2> kTransitionNames{"site", "distance"};

inline std::string name_of(numeric::Transitions transitions) {
  return std::string(kTransitionNames.at(static_cast<std::size_t>(transitions)));
}

std::optional<numeric::Transitions> transitions_named(const std::string& name);

/// The settings of fitting, checked.
struct FitPlan {
  explicit FitPlan(const Settings& settings);

  /// Its chances of leaving are for each site, whatever its transitions.
  numeric::HmmModel start;
  bool share_transitions = false;
  Index least_reads;
  Index most_reads;
};

/// A model for each cohort: its own, or failing that the first that can be fitted of its reference
/// strand's and that of all reads. A cohort whose calls show one state gets none with states.
std::vector<CohortModel> fit_models(const Track& track, const Experiment& experiment,
                                    const std::vector<Cohort>& cohorts, const FitPlan& plan,
                                    Task& task);

/// "SAMPLE on REFERENCE_STRAND", for messages.
std::string name_of(const Cohort& cohort, const Experiment& experiment);

/// Says that these cohorts have no features, and why.
void report_one_state(const std::vector<std::string>& cohorts, const Track& track,
                      const Experiment& experiment, Summary& summary);

}  // namespace adata::smf
