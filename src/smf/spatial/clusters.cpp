#include "smf/spatial/clusters.hpp"

#include <algorithm>

#include "adata/views.hpp"
#include "core/text.hpp"
#include "numeric/call_runs.hpp"
#include "numeric/embedding/distinct_groups.hpp"
#include "numeric/embedding/leiden.hpp"
#include "numeric/spread.hpp"
#include "provenance/history.hpp"
#include "smf/preprocess/embedding.hpp"

namespace adata::smf {
namespace {

ArrayPtr principal_components(const Dataset& dataset) {
  const auto* array = find_as<ArrayPtr>(dataset.obsm, "X_pca");
  const bool usable = array != nullptr && is_real_matrix(*array) && (*array)->shape()[1] > 0;
  return usable ? cast(*array, DType::Float32) : nullptr;
}

numeric::Points rows_of_points(const Values& all, Index dimensions,
                               const std::vector<Index>& rows) {
  numeric::Points points(std::ssize(rows), dimensions);
  for (Index i = 0; i < points.count; ++i)
    std::ranges::copy(all.as<float>().subspan(rows[i] * dimensions, dimensions), points[i].begin());
  return points;
}

struct ClusterOptions {
  Index neighbours;
  /// Leiden's communities at this resolution are the clusters. Without one they only propose cuts.
  std::optional<double> resolution;
  std::uint64_t seed;
};

/// For each group, its reads' calls at the sites that they are embedded on.
std::vector<numeric::BinaryCalls> embedded_calls(const Experiment& experiment, Task& task) {
  const SiteFlags wanted = with_ambiguous(flags_of(experiment.targets()));
  std::vector<std::vector<Index>> sites;
  sites.reserve(experiment.groups.size());
  for (const ReadGroup& group : experiment.groups)
    sites.push_back(experiment.sites_of(group, wanted));
  return experiment.binary_calls(sites, task);
}

/// The calls of some rows of one group, at a spread of the sites that they cover.
numeric::BinaryCalls calls_of_rows(const numeric::BinaryCalls& calls,
                                   const std::vector<Index>& rows, const Experiment& experiment) {
  std::vector<Index> reads;
  std::vector<bool> is_covered(calls.sites());
  for (const Index row : rows) {
    reads.push_back(experiment.places[row].second);
    numeric::for_each_call(calls, reads.back(), [&](Index site, bool) { is_covered[site] = true; });
  }
  std::vector<Index> sites;
  for (Index site = 0; site < calls.sites(); ++site) {
    if (is_covered[site]) sites.push_back(site);
  }
  return calls.subset(reads, numeric::spread(sites, kMostEmbeddedSites).chosen);
}

/// Pairs of a row and its cluster. Rows beyond those fitted join their nearest fitted row.
std::vector<std::pair<Index, Index>> cluster_rows(const Values& components, Index dimensions,
                                                  const std::vector<Index>& rows,
                                                  const numeric::BinaryCalls& calls,
                                                  const Experiment& experiment,
                                                  const ClusterOptions& options, const Task& task) {
  const auto [fitted, others] = numeric::spread(rows, kMostFittedReads);
  const numeric::Points points = rows_of_points(components, dimensions, fitted);
  std::vector<Index> clusters =
      numeric::leiden_clusters(points.count, numeric::fuzzy_graph(points, options.neighbours),
                               {options.resolution.value_or(1), options.seed});
  if (!options.resolution)
    clusters = numeric::distinct_groups(points, calls_of_rows(calls, fitted, experiment), clusters);
  std::vector<std::pair<Index, Index>> labelled;
  for (Index i = 0; i < points.count; ++i) labelled.emplace_back(fitted[i], clusters[i]);
  const numeric::NeighbourSearch search(points);
  for (const Index row : others) {
    task.check_cancelled();
    const auto point = components.as<float>().subspan(row * dimensions, dimensions);
    labelled.emplace_back(row, clusters[search.nearest(point, 1, -1).front().point]);
  }
  return labelled;
}

}  // namespace

void refresh_embedding(Experiment& experiment, Settings& settings, Task& task) {
  const Json provenance = provenance_of(experiment.dataset);
  const auto recorded = [&](const char* name) {
    return recorded_setting(experiment.dataset, provenance, name).value_or("");
  };
  const bool exists = recorded("bypass_embedding") == "false" &&
                      principal_components(experiment.dataset) != nullptr;
  bool changed = false;
  for (const char* name : {"latent_n_pcs", "latent_knn_neighbors", "seed"}) {
    if (!settings.is_given(name) && !recorded(name).empty()) settings.settle(name, recorded(name));
    changed = changed || settings.number(name) != parse_decimal(recorded(name));
  }
  if (exists && !changed && !settings.truth("bypass_embedding"))
    return task.summary().state("embedding", "reused");

  const SiteFlags wanted = with_ambiguous(flags_of(experiment.targets()));
  std::vector<std::vector<Index>> sites;
  sites.reserve(experiment.groups.size());
  for (const ReadGroup& group : experiment.groups)
    sites.push_back(experiment.sites_of(group, wanted));
  const double most_missing = parse_decimal(recorded("position_max_nan_threshold")).value_or(1);
  std::vector<GroupCalls> groups;
  const std::vector<ReadSpan> spans = read_spans(experiment);
  for (numeric::BinaryCalls& calls : experiment.binary_calls(sites, task)) {
    const std::size_t i = groups.size();
    groups.push_back(
        {std::vector<SiteFlags>(calls.sites(), wanted), std::move(calls), {}, sites[i]});
    groups.back().find_valid_sites(experiment.groups[i], spans, most_missing);
  }
  embed_reads(experiment, groups, experiment.used_reads(), wanted, settings.options.embedding,
              task);
  task.summary().state("embedding", settings.truth("bypass_embedding") ? "none" : "fitted");
}

void cluster_reads(Experiment& experiment, const Settings& settings, Task& task) {
  const ClusterOptions options{
      settings.whole("latent_knn_neighbors", 2, 200), settings.number("latent_leiden_resolution"),
      static_cast<std::uint64_t>(settings.whole("seed", 0, kMaxAxisLength))};
  const std::vector<numeric::BinaryCalls> calls = embedded_calls(experiment, task);
  const ArrayPtr stored = principal_components(experiment.dataset);
  const Index dimensions = stored->shape()[1];
  const Values components = stored->read_all();
  const std::vector<std::uint8_t> used = experiment.used_reads();

  std::vector<std::int32_t> codes(used.size(), -1);
  Index clusters = 0;
  OrderedQueue queue(task);
  for (const ReadGroup& group : experiment.groups) {
    std::vector<Index> rows = group.rows;
    std::erase_if(rows, [&](Index row) {
      return used[row] == 0 ||
             !std::ranges::all_of(components.as<float>().subspan(row * dimensions, dimensions),
                                  [](float value) { return std::isfinite(value); });
    });
    if (rows.empty()) continue;
    queue.submit([&, rows]() -> OrderedQueue::Finish {
      const numeric::BinaryCalls& own = calls[experiment.places[rows.front()].first];
      return [&, labelled =
                     cluster_rows(components, dimensions, rows, own, experiment, options, task)] {
        const Index first = clusters;
        for (const auto& [row, cluster] : labelled) {
          codes[row] = static_cast<std::int32_t>(first + cluster);
          clusters = std::max(clusters, first + cluster + 1);
        }
      };
    });
  }
  queue.drain();
  experiment.dataset.obs.columns.set(
      "leiden",
      Categorical{cast(in_memory(Values::of(DType::Int32, codes)), signed_type_for(clusters)),
                  positions_as_names(clusters)});
  // They belong to labels that are gone.
  experiment.dataset.uns.take("leiden_colors");
  task.summary().count("clusters", clusters);
}

}  // namespace adata::smf
