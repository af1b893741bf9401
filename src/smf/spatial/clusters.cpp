#include <algorithm>
#include <cmath>

#include "numeric/embedding/distinct_groups.hpp"
#include "numeric/embedding/leiden.hpp"
#include "numeric/spread.hpp"
#include "smf/model/in_parallel.hpp"
#include "smf/preprocess/embedding.hpp"
#include "smf/spatial/analyses.hpp"

namespace adata::smf {
namespace {

numeric::Points rows_of_points(const numeric::Points& all, const std::vector<Index>& rows) {
  numeric::Points points(std::ssize(rows), all.dimensions);
  for (Index i = 0; i < points.count; ++i) std::ranges::copy(all[rows[i]], points[i].begin());
  return points;
}

/// The calls of some rows of one group, at a spread of the sites that they cover.
numeric::BinaryCalls calls_of_rows(const numeric::BinaryCalls& calls,
                                   const std::vector<Index>& rows, const Experiment& experiment) {
  std::vector<Index> reads;
  std::vector<bool> is_covered(calls.sites());
  for (const Index row : rows) {
    reads.push_back(experiment.reads[row].number);
    numeric::for_each_call(calls, reads.back(), [&](Index site, bool) { is_covered[site] = true; });
  }
  std::vector<Index> sites;
  for (Index site = 0; site < calls.sites(); ++site) {
    if (is_covered[site]) sites.push_back(site);
  }
  return calls.subset(reads, numeric::spread(sites, kMostEmbeddedSites).chosen);
}

/// Pairs of a row and its cluster.
using LabelledRows = std::vector<std::pair<Index, Index>>;

/// Rows beyond those fitted join their nearest fitted row.
LabelledRows cluster_group(const Preprocessed& experiment, const ReadGroup& group,
                           const numeric::BinaryCalls& calls, const numeric::Points& components,
                           const ClusterOptions& options, const Task& task) {
  const auto is_finite = [](float value) { return std::isfinite(value); };
  std::vector<Index> rows = group.rows;
  std::erase_if(rows, [&](Index row) {
    return experiment.used[row] == 0 || !std::ranges::all_of(components[row], is_finite);
  });
  if (rows.empty()) return {};
  const auto [fitted, others] = numeric::spread(rows, kMostFittedReads);
  const numeric::Points points = rows_of_points(components, fitted);
  std::vector<Index> clusters =
      numeric::leiden_clusters(points.count, numeric::fuzzy_graph(points, options.neighbours),
                               {options.resolution.value_or(1), options.seed});
  if (!options.resolution)
    clusters = numeric::distinct_groups(points, calls_of_rows(calls, fitted, experiment), clusters);
  LabelledRows labelled;
  for (Index i = 0; i < points.count; ++i) labelled.emplace_back(fitted[i], clusters[i]);
  const numeric::NeighbourSearch search(points);
  for (const Index row : others) {
    task.check_cancelled();
    labelled.emplace_back(row, clusters[search.nearest(components[row], 1, -1).front().point]);
  }
  return labelled;
}

}  // namespace

std::vector<SiteCalls> embedded_calls(const Preprocessed& experiment, Task& task) {
  return calls_at(experiment, with_ambiguous(flags_of(experiment.targets)), task);
}

Embedding embed_again(const Preprocessed& experiment, const std::vector<SiteCalls>& calls,
                      double most_missing, const EmbeddingOptions& options, Task& task) {
  const SiteFlags wanted = with_ambiguous(flags_of(experiment.targets));
  std::vector<GroupCalls> groups;
  for (std::size_t i = 0; i < calls.size(); ++i) {
    groups.push_back({std::vector<SiteFlags>(calls[i].offsets.size(), wanted),
                      calls[i].calls,
                      {},
                      calls[i].offsets});
    groups.back().find_valid_sites(experiment, experiment.groups[i], most_missing);
  }
  return embed_reads(experiment, groups, experiment.used, wanted, options, task);
}

Clusters cluster_reads(const Preprocessed& experiment, const std::vector<SiteCalls>& calls,
                       const numeric::Points& components, const ClusterOptions& options,
                       Task& task) {
  Clusters clusters{std::vector<std::int32_t>(experiment.reads.size(), -1)};
  const auto cluster = [&](std::size_t i) {
    return cluster_group(experiment, experiment.groups[i], calls[i].calls, components, options,
                         task);
  };
  in_parallel(calls.size(), task, cluster, [&](const LabelledRows& labelled) {
    const Index first = clusters.count;
    for (const auto& [row, number] : labelled) {
      clusters.numbers[row] = static_cast<std::int32_t>(first + number);
      clusters.count = std::max(clusters.count, first + number + 1);
    }
  });
  task.summary().count("clusters", clusters.count);
  return clusters;
}

}  // namespace adata::smf
