#include "smf/preprocess/deduplicate.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "adata/views.hpp"
#include "core/text.hpp"
#include "model/columns.hpp"
#include "numeric/duplicates/duplicates.hpp"
#include "runtime/progress.hpp"
#include "smf/layout/keys.hpp"
#include "smf/layout/stored_table.hpp"
#include "smf/model/group_notes.hpp"

namespace adata::smf {
namespace {

/// Rows of the Dataset, the keeper first.
using Cluster = std::vector<Index>;

void warn_if_too_far(const numeric::BinaryCalls& calls, double distance, const std::string& where,
                     GroupNotes& warnings) {
  // Among few reads, the typical distance is that between the copies themselves.
  constexpr Index kEnoughToTell = 20;
  const double typical = numeric::typical_distance(calls);
  if (calls.reads() < kEnoughToTell || typical >= 2 * distance) return;
  warnings.add(
      where,
      fmt::format("unrelated reads differ by about {:.3f}, so a distance of {} may merge them",
                  typical, distance));
}

/// `reads` are positions in the group, the best first, and each one's keeper is a position among
/// them. `where` names them in a warning.
numeric::Copies copies_among(const GroupCalls& group, const std::vector<Index>& reads,
                             SiteFlags site_types, const DuplicateOptions& options,
                             const std::string& where, GroupNotes& warnings, Task& task) {
  const numeric::Closeness closeness{*options.duplicate_distance,
                                     static_cast<Index>(options.duplicate_overlap)};
  const std::vector<Index> sites = group.valid_sites(site_types);
  const numeric::BinaryCalls calls = group.calls.subset(reads, sites);
  if (*options.duplicate_chance == kNoLimit) {
    warn_if_too_far(calls, closeness.distance, where, warnings);
    return {numeric::link_close_reads(calls, closeness, task)};
  }
  std::vector<numeric::SitePlace> places;
  places.reserve(sites.size());
  for (const Index site : sites)
    places.push_back({group.types[site] & site_types, group.offsets[site]});
  return numeric::find_copies(calls, places, closeness, *options.duplicate_chance, task);
}

/// `candidates` are rows, the best first.
std::vector<Cluster> find_clusters(const Experiment& experiment, const ReadCalls& calls,
                                   const std::vector<Index>& candidates, SiteFlags site_types,
                                   const DuplicateOptions& options, Task& task) {
  std::vector<Cluster> clusters;
  std::map<std::pair<std::size_t, std::string>, std::vector<Index>> cohorts;
  for (const Index row : candidates) {
    const Read& read = experiment.reads[row];
    if (site_types == 0) clusters.push_back({row});
    if (site_types != 0) cohorts[{read.group, experiment.samples[row]}].push_back(read.number);
  }
  std::vector<std::string> undecided;
  GroupNotes warnings(Note::Kind::Warning, Code::Doubtful);
  for (const auto& [key, reads] : cohorts) {
    const auto& [number, sample] = key;
    const ReadGroup& group = experiment.groups[number];
    task.progress().step_reached(static_cast<double>(number) /
                                 static_cast<double>(experiment.groups.size()));
    const numeric::Copies copies =
        copies_among(calls.groups[number], reads, site_types, options,
                     fmt::format("{}, {}", sample, group.name), warnings, task);
    if (copies.undecidable) undecided.push_back(fmt::format("{} on {}", sample, group.name));
    std::map<Index, Cluster> by_keeper;
    for (std::size_t i = 0; i < reads.size(); ++i)
      by_keeper[copies.keepers[i]].push_back(group.rows[reads[i]]);
    for (auto& entry : by_keeper) clusters.push_back(std::move(entry.second));
  }
  warnings.put_into(task.summary());
  if (!undecided.empty()) {
    task.summary().info(
        Code::TooLittleData, "duplicates",
        "none flagged where the reads have too few patterns to tell copies from look-alikes: " +
            list_groups(undecided));
  }
  return clusters;
}

std::vector<double> keeper_scores(const Table& obs, const DuplicateOptions& options) {
  const std::string& metric = options.keep_best;
  if (metric.empty()) return std::vector<double>(obs.length());
  const Element* column = obs.columns.find(metric);
  const ArrayPtr values = column != nullptr ? as_plain_array(*column) : nullptr;
  if (!values || !is_real(values->dtype()))
    throw Error(Code::WrongType, {{}, "obs/" + metric}, "is no column of numbers",
                "Pass [[keep_best]] another, such as read_quality");
  std::vector<double> scores = layout::values_as<double>(values->read_all(), DType::Float64);
  std::ranges::replace_if(
      scores, [](double score) { return std::isnan(score); }, -INFINITY);
  return scores;
}

/// The rows that pass: those with a recognised barcode end first, then by score, then by name.
std::vector<Index> best_first(const Experiment& experiment, const Table& obs,
                              const RowFlags& passes_qc, const std::vector<std::string>& names,
                              const DuplicateOptions& options) {
  const std::vector<double> scores = keeper_scores(obs, options);
  RowFlags no_end;
  for (const std::string& type : experiment.texts(layout::kDemuxTypeColumn))
    no_end.push_back(type != "single" && type != "double" && type != "already");
  std::vector<Index> rows;
  for (Index row = 0; row < std::ssize(passes_qc); ++row) {
    if (passes_qc[row] != 0) rows.push_back(row);
  }
  std::ranges::stable_sort(rows, {}, [&](Index row) {
    return std::tuple(no_end[row], -scores[row], std::string_view(names[row]));
  });
  return rows;
}

}  // namespace

RowFlags flag_duplicates(const Experiment& experiment, Dataset& dataset, const ReadCalls& calls,
                         const RowFlags& passes_qc, SiteFlags sites,
                         const DuplicateOptions& options, Task& task) {
  const std::vector<std::string> names = read_texts(dataset.obs.index);
  std::vector<Cluster> clusters = find_clusters(
      experiment, calls, best_first(experiment, dataset.obs, passes_qc, names, options), sites,
      options, task);
  const auto by_name = [&](Index row) { return std::pair(std::string_view(names[row]), row); };
  for (Cluster& cluster : clusters)
    std::ranges::sort(cluster.begin() + 1, cluster.end(), {}, by_name);
  // Clusters are numbered by their first name. That is the keeper's or the next, as the copies are
  // now sorted.
  std::ranges::sort(clusters, {}, [&](const Cluster& cluster) {
    return std::min(by_name(cluster[0]), by_name(cluster[cluster.size() > 1 ? 1 : 0]));
  });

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
    const Index keeper = cluster.front();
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
  Mapping& columns = dataset.obs.columns;
  columns.set("sequence__merged_cluster_id",
              Categorical{cast(integers(codes), signed_type_for(std::ssize(ids))), integers(ids)});
  columns.set(layout::kCopiesColumn, integers(sizes));
  columns.set(layout::kDuplicateColumn, in_memory(Values::of(DType::Bool, duplicate)));
  columns.set(layout::kUsedColumn, in_memory(Values::of(DType::Bool, kept)));
  dataset.uns.set("duplicate_read_groups", Mapping{{"id", integers(group_ids)},
                                                   {"keeper", text_list(keepers)},
                                                   {"size", integers(group_sizes)}});
  const auto reads_with = [&](const RowFlags& flags) {
    return experiment.molecules.count_if([&](Index row) { return flags[row] != 0; });
  };
  task.summary().count("duplicates", reads_with(passes_qc) - reads_with(kept));
  task.summary().count("passes_dedup", reads_with(kept));
  return kept;
}

}  // namespace adata::smf
