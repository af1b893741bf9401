#include "adata/smf/preprocess/deduplicate.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "adata/model/array_views.hpp"
#include "adata/model/columns.hpp"
#include "adata/numeric/duplicates.hpp"

namespace adata::smf {
namespace {

/// Rows of the Dataset.
using Cluster = std::vector<Index>;

numeric::DuplicateOptions duplicate_options(const Settings& settings) {
  return {.distance = settings.number("duplicate_detection_distance_threshold").value_or(0),
          .least_shared_sites = static_cast<Index>(
              settings.number("duplicate_detection_min_overlapping_positions").value_or(0)),
          .chance_limit = settings.number("duplicate_detection_chance_limit")};
}

void report_limits(const numeric::Duplicates& found, const numeric::DuplicateOptions& options,
                   const std::string& where, Report& report) {
  if (found.any_left_to_chance) {
    report.info(where,
                "some reads that match are not merged, as they have too few modifications to show "
                "that they are copies");
  }
  // Among few reads, the typical distance is that between the copies themselves.
  constexpr std::size_t kEnoughToTell = 20;
  if (!options.chance_limit && found.representative.size() >= kEnoughToTell &&
      found.typical_distance < 2 * options.distance) {
    report.warn(
        where,
        fmt::format("unrelated reads differ by about {:.3f}, so a distance of {} may merge them",
                    found.typical_distance, options.distance));
  }
}

std::vector<Cluster> find_clusters(const Experiment& experiment, const ReadCalls& calls,
                                   const RowFlags& passes_qc, SiteFlags site_types,
                                   const Settings& settings, Context& context) {
  const numeric::DuplicateOptions options = duplicate_options(settings);
  const std::vector<std::string> samples = experiment.texts("Sample");
  std::vector<Cluster> clusters;
  for (std::size_t i = 0; i < experiment.groups.size(); ++i) {
    const ReadGroup& group = experiment.groups[i];
    context.progress().step_reached(static_cast<double>(i) /
                                    static_cast<double>(experiment.groups.size()));
    std::map<std::string, std::vector<Index>> by_sample;
    for (Index read = 0; read < std::ssize(group.rows); ++read) {
      const Index row = group.rows[read];
      if (passes_qc[row] != 0 && site_types == 0) clusters.push_back({row});
      if (passes_qc[row] != 0 && site_types != 0) by_sample[samples[row]].push_back(read);
    }
    const std::vector<Index> sites = calls.groups[i].valid_sites(site_types);
    for (const auto& [sample, reads] : by_sample) {
      const numeric::Duplicates found =
          numeric::find_duplicates(calls.groups[i].calls.subset(reads, sites), options, context);
      report_limits(found, options, fmt::format("{}, {}", sample, group.name), context.report());
      std::map<Index, Cluster> by_representative;
      for (std::size_t k = 0; k < reads.size(); ++k)
        by_representative[found.representative[k]].push_back(group.rows[reads[k]]);
      for (auto& entry : by_representative) clusters.push_back(std::move(entry.second));
    }
  }
  return clusters;
}

std::vector<double> keeper_scores(const Experiment& experiment, const Settings& settings) {
  const std::string metric = settings.text("duplicate_detection_keep_best_metric");
  if (metric.empty()) return std::vector<double>(experiment.places.size());
  const Element* column = experiment.dataset.obs.columns.find(metric);
  const ArrayPtr values = column != nullptr ? as_plain_array(*column) : nullptr;
  if (!values || !is_real(values->dtype()))
    throw Error({{}, "obs/" + metric}, "is no column of numbers",
                "Pass --keep-best another, such as read_quality");
  std::vector<double> scores = experiment.numbers(metric);
  std::ranges::replace_if(
      scores, [](double score) { return std::isnan(score); }, -INFINITY);
  return scores;
}

}  // namespace

RowFlags flag_duplicates(Experiment& experiment, const ReadCalls& calls, const RowFlags& passes_qc,
                         SiteFlags sites, const Settings& settings, Context& context) {
  const std::vector<double> scores = keeper_scores(experiment, settings);
  const std::vector<std::string> names = read_texts(experiment.dataset.obs.index);
  const std::vector<std::string> demux = experiment.texts("demux_type");
  std::vector<Cluster> clusters =
      find_clusters(experiment, calls, passes_qc, sites, settings, context);
  const auto by_name = [&](Index row) {
    return std::pair<const std::string&, Index>(names[row], row);
  };
  for (Cluster& cluster : clusters) std::ranges::sort(cluster, {}, by_name);
  std::ranges::sort(clusters, {}, [&](const Cluster& cluster) { return by_name(cluster.front()); });

  // Code 0 is the id -1 of the reads that failed QC.
  std::vector<std::int64_t> codes(names.size(), 0);
  std::vector<std::int64_t> sizes(names.size(), 1);
  std::vector<std::int64_t> ids{-1};
  RowFlags duplicate(names.size(), 0);
  RowFlags kept(names.size(), 0);
  std::vector<std::int64_t> group_ids;
  std::vector<std::int64_t> group_sizes;
  std::vector<std::string> keepers;
  for (const Cluster& cluster : clusters) {
    const Index keeper = std::ranges::max(cluster, {}, [&](Index row) {
      return std::pair(demux[row] == "single" || demux[row] == "double" || demux[row] == "already",
                       scores[row]);
    });
    kept[keeper] = 1;
    for (const Index row : cluster)
      std::tie(codes[row], sizes[row], duplicate[row]) =
          std::tuple(std::ssize(ids), std::ssize(cluster), row != keeper);
    ids.push_back(ids.back() + 1);
    if (cluster.size() == 1) continue;
    group_ids.push_back(ids.back());
    group_sizes.push_back(std::ssize(cluster));
    keepers.push_back(names[keeper]);
  }

  const auto integers = [](const std::vector<std::int64_t>& values) {
    return in_memory(Values::of(DType::Int64, values));
  };
  Mapping& columns = experiment.dataset.obs.columns;
  columns.set("sequence__merged_cluster_id",
              Categorical{cast(integers(codes), signed_type_for(std::ssize(ids))), integers(ids)});
  columns.set("duplicate_cluster_size", integers(sizes));
  columns.set("is_duplicate", in_memory(Values::of(DType::Bool, duplicate)));
  columns.set("passes_dedup", in_memory(Values::of(DType::Bool, kept)));
  experiment.dataset.uns.set("duplicate_read_groups", Mapping{{"id", integers(group_ids)},
                                                              {"keeper", text_list(keepers)},
                                                              {"size", integers(group_sizes)}});
  context.report().count("duplicates", std::ranges::count(duplicate, 1));
  context.report().count("passes_dedup", std::ssize(clusters));
  return kept;
}

}  // namespace adata::smf
