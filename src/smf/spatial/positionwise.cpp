#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "adata/views.hpp"
#include "core/text.hpp"
#include "numeric/spacing/site_pairs.hpp"
#include "numeric/spread.hpp"
#include "smf/model/group_notes.hpp"
#include "smf/spatial/analyses.hpp"
#include "smf/spatial/rounding.hpp"

namespace adata::smf {
namespace {

using numeric::Contingency;

/// Six decimals.
constexpr int kPearsonBits = 20;

/// In the order of PairStatistic.
constexpr std::array kPairFormulas{&Contingency::pearson, &Contingency::joint_frequency,
                                   &Contingency::chi_squared, &Contingency::relative_risk};

template <class T, class Statistic>
ArrayPtr pair_matrix(const std::shared_ptr<const numeric::SitePairs>& pairs, DType dtype,
                     Statistic statistic) {
  return computed(dtype, {pairs->sites(), pairs->sites()}, {}, [=](const Box& box) {
    Values values(dtype, volume(box.count));
    std::ranges::transform(
        pairs->count(box), values.as<T>().begin(),
        [&](const Contingency& counts) { return static_cast<T>(std::invoke(statistic, counts)); });
    return values;
  });
}

/// Positions in `calls` of the sites with any call.
std::vector<Index> sites_with_calls(const numeric::BinaryCalls& calls) {
  const std::vector<Index> called = calls.site_counts().called;
  std::vector<Index> sites;
  for (Index site = 0; site < calls.sites(); ++site) {
    if (called[site] > 0) sites.push_back(site);
  }
  return sites;
}

/// Among few reads, any two sites are correlated by chance.
std::vector<Cohort> cohorts_to_compare(const Preprocessed& experiment, Index least_reads,
                                       Summary& summary) {
  std::vector<Cohort> cohorts = experiment.cohorts;
  const auto small = static_cast<Index>(std::erase_if(
      cohorts, [&](const Cohort& cohort) { return std::ssize(cohort.rows) < least_reads; }));
  if (small > 0) {
    summary.info(
        Code::TooLittleData, "site-by-site statistics",
        fmt::format("none for {} of fewer than {} reads; [[min_correlation_reads]] sets that",
                    counted(small, "group"), with_commas(least_reads)));
  }
  return cohorts;
}

/// For each group that these cohorts are in, as many of its sites with calls as fit.
std::map<std::size_t, std::vector<Index>> choose_matrix_sites(const Preprocessed& experiment,
                                                              const std::vector<SiteCalls>& groups,
                                                              const std::vector<Cohort>& cohorts,
                                                              const SpatialOptions& options,
                                                              Summary& summary) {
  std::map<std::size_t, std::vector<Index>> chosen;
  for (const Cohort& cohort : cohorts) chosen.try_emplace(cohort.group);
  GroupNotes thinned(Note::Kind::Info, Code::Sampled);
  GroupNotes without_calls(Note::Kind::Warning, Code::Missing);
  bool any_call = false;
  for (std::size_t i = 0; i < groups.size(); ++i) {
    const std::string& name = experiment.groups[i].name;
    const std::vector<Index> sites = sites_with_calls(groups[i].calls);
    any_call |= !sites.empty();
    if (sites.empty())
      without_calls.add(name, "has no calls at the sites for site-by-site statistics");
    if (!chosen.contains(i)) continue;
    chosen[i] = numeric::spread(sites, options.max_sites).chosen;
    if (std::ssize(sites) <= options.max_sites) continue;
    thinned.add(name, fmt::format("site-by-site statistics use {} evenly spread sites of {}; "
                                  "[[max_sites]] sets that",
                                  with_commas(options.max_sites), with_commas(std::ssize(sites))));
  }
  if (!any_call) throw no_calls_at(options.correlation_sites, "correlation_sites");
  thinned.put_into(summary);
  without_calls.put_into(summary);
  std::erase_if(chosen, [](const auto& entry) { return entry.second.empty(); });
  return chosen;
}

}  // namespace

SitePairResults compare_sites(const Preprocessed& experiment, const SpatialOptions& options,
                              Task& task) {
  const std::vector<SiteCalls> groups =
      calls_at(experiment, flags_of(options.correlation_sites), task);
  const std::vector<Cohort> cohorts =
      cohorts_to_compare(experiment, options.min_correlation_reads, task.summary());
  const auto sites = choose_matrix_sites(experiment, groups, cohorts, options, task.summary());
  SitePairResults results;
  for (const auto& [i, own] : sites) {
    const ReadGroup& group = experiment.groups[i];
    std::vector<Index>& positions = results.positions.set(group.name, {});
    for (const Index site : own)
      positions.push_back(group.first_position + groups[i].offsets[site]);
  }

  for (const Cohort& cohort : cohorts) {
    if (!sites.contains(cohort.group)) continue;
    std::vector<Index> reads = numeric::spread(cohort.rows, options.correlation_reads).chosen;
    for (Index& read : reads) read = experiment.reads[read].number;
    const auto pairs = std::make_shared<const numeric::SitePairs>(groups[cohort.group].calls, reads,
                                                                  sites.at(cohort.group));
    Named<ArrayPtr> by_method;
    for (const PairStatistic method : options.methods) {
      const auto i = static_cast<std::size_t>(method);
      const ArrayPtr matrix = pair_matrix<float>(pairs, DType::Float32, kPairFormulas.at(i));
      by_method.set(
          std::string(kPairStatisticNames.at(i)),
          method == PairStatistic::Pearson ? rounded_to_bits(matrix, kPearsonBits) : matrix);
    }
    results.cohorts.push_back(
        {cohort.name, std::move(by_method),
         pair_matrix<std::int32_t>(pairs, DType::Int32, &Contingency::reads)});
  }
  return results;
}

}  // namespace adata::smf
