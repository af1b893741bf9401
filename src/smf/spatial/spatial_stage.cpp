#include <algorithm>

#include "runtime/progress.hpp"
#include "smf/preprocess/embedding.hpp"
#include "smf/spatial/clusters.hpp"
#include "smf/spatial/positionwise.hpp"
#include "smf/spatial/spacing.hpp"
#include "smf/stages.hpp"

namespace adata::smf {
namespace {

using enum Setting::Kind;

constexpr auto kSpatialSettings = std::to_array<Setting>({
    {"latent_leiden_resolution", "--resolution", Number, "",
     "Plain Leiden clusters; more gives more (default: only groups that stand apart)"},
    {"correlation_matrix_types", "--methods", List, "pearson,binary_covariance",
     "Also chi_squared, relative_risk, or all"},
    {"correlation_matrix_site_types", "--correlation-sites", List, "",
     "Site types to compare (default: the enzyme's)"},
    {"correlation_matrix_max_sites", "--max-sites", Number, "500",
     "Beyond this many, an even spread is compared"},
    {"correlation_matrix_max_reads", "--correlation-reads", Number, "1000",
     "The same for the reads of a sample and strand"},
    {"autocorr_site_types", "--autocorrelation-sites", List, "", "Default: the enzyme's"},
    {"autocorr_max_lag", "--max-lag", Number, "800", "In bases"},
    {"autocorr_normalization_method", "--autocorrelation-norm", Text, "mean", "mean or sum"},
    {"bypass_spatial_autocorr_calculations", "--no-autocorrelation", Truth, "false",
     "Skip it, and the repeat length"},
    kComponents,
    kNeighbours,
    kSeed,
    kNoEmbedding,
    kGroupBy,
});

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

std::span<const Setting> spatial_settings() { return kSpatialSettings; }

Outcome run_spatial(StageJob job, Task& task) {
  return advance_stage(job, {"preprocess", "spatial"}, {}, task, [&](Experiment& experiment) {
    analyse_space(experiment, job.settings, task);
  });
}

}  // namespace adata::smf
