#include <algorithm>

#include "runtime/progress.hpp"
#include "smf/layout/spatial.hpp"
#include "smf/spatial/analyses.hpp"
#include "smf/stages.hpp"

namespace adata::smf {
namespace {

/// Sets the defaults that depend on the input, so that the history records what was used.
void settle_spatial_defaults(const Preprocessed& experiment, const EmbeddingOptions& earlier,
                             Options& options) {
  SpatialOptions& spatial = options.spatial;
  if (spatial.correlation_sites.empty()) spatial.correlation_sites = experiment.access_types();
  if (spatial.autocorrelation_sites.empty())
    spatial.autocorrelation_sites = experiment.access_types();
  if (spatial.no_autocorrelation) spatial.autocorrelation_sites.clear();
  options.embedding.pcs.fallback = *earlier.pcs;
  options.embedding.neighbours.fallback = *earlier.neighbours;
  options.embedding.seed.fallback = *earlier.seed;
  // A history can be edited.
  check(options);
}

bool give_the_same_embedding(const EmbeddingOptions& a, const EmbeddingOptions& b) {
  return !a.no_umap && !b.no_umap && *a.pcs == *b.pcs && *a.neighbours == *b.neighbours &&
         *a.seed == *b.seed;
}

/// `components` and `history` are those of the input's embedding.
SpatialResults analyse_space(const Preprocessed& experiment, const numeric::Points& components,
                             const EmbeddingHistory& history, const Options& options, Task& task) {
  task.summary().count("used_reads", experiment.molecules.count_if(
                                         [&](Index row) { return experiment.used[row] != 0; }));
  Progress& progress = task.progress();
  progress.expect(3);
  progress.begin_step("site pairs", 0.5);
  SpatialResults results;
  results.site_pairs = compare_sites(experiment, options.spatial, task);

  progress.begin_step("autocorrelation", 1.5);
  for (const SiteType type : options.spatial.autocorrelation_sites)
    results.spacings.push_back(measure_spacing(experiment, type, options.spatial, task));

  progress.begin_step("clusters", 1);
  const EmbeddingOptions& embedding = options.embedding;
  const std::vector<SiteCalls> calls = embedded_calls(experiment, task);
  const bool reused =
      components.dimensions > 0 && give_the_same_embedding(embedding, history.options);
  if (!reused)
    results.embedding = embed_again(experiment, calls, history.most_missing, embedding, task);
  task.summary().state("embedding", reused ? "reused" : embedding.no_umap ? "none" : "fitted");
  results.clusters =
      cluster_reads(experiment, calls, reused ? components : results.embedding->components,
                    {*embedding.neighbours, options.spatial.resolution,
                     static_cast<std::uint64_t>(*embedding.seed)},
                    task);
  return results;
}

}  // namespace

Outcome run_spatial(StageRequest request, Task& task) {
  check_request(request, task);
  return advance_stage(request, Stages::Spatial, {}, task, [&](Dataset& dataset) {
    const PreprocessedPtr experiment = layout::read_preprocessed(dataset, task);
    const EmbeddingHistory history = layout::read_embedding_history(dataset);
    settle_spatial_defaults(*experiment, history.options, request.options);
    const numeric::Points components = layout::read_embedding(dataset).components;
    layout::write_spatial(dataset,
                          analyse_space(*experiment, components, history, request.options, task));
  });
}

}  // namespace adata::smf
