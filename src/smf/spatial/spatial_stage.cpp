#include <algorithm>

#include "runtime/progress.hpp"
#include "smf/preprocess/embedding.hpp"
#include "smf/spatial/clusters.hpp"
#include "smf/spatial/positionwise.hpp"
#include "smf/spatial/spacing.hpp"
#include "smf/stages.hpp"

namespace adata::smf {
namespace {

void analyse_space(Experiment& experiment, Settings& settings, Task& task) {
  const std::vector<Cohort> cohorts = experiment.cohorts_to_analyse();
  for (const char* name : {"correlation_matrix_site_types", "autocorr_site_types"}) {
    if (settings.list(name).empty()) settings.settle(name, names_of(experiment.access_types()));
  }
  if (settings.truth("bypass_spatial_autocorr_calculations"))
    settings.settle("autocorr_site_types", "none");
  task.summary().count("used_reads", std::ranges::count(experiment.used_reads(), 1));

  Progress& progress = task.progress();
  progress.expect(3);
  progress.begin_step("site pairs", 0.5);
  add_positionwise_statistics(experiment, cohorts, settings, task);
  progress.begin_step("autocorrelation", 1.5);
  add_spacing(experiment, cohorts, settings, task);
  progress.begin_step("clusters", 1);
  refresh_embedding(experiment, settings, task);
  cluster_reads(experiment, settings, task);
}

}  // namespace

Outcome run_spatial(StageJob job, Task& task) {
  return advance_stage(job, {"preprocess", "spatial"}, {}, task, [&](Experiment& experiment) {
    Settings settings(job.options);
    analyse_space(experiment, settings, task);
  });
}

}  // namespace adata::smf
