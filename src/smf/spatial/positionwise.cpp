#include <fmt/format.h>

#include <algorithm>

#include "adata/views.hpp"
#include "core/text.hpp"
#include "numeric/spacing/site_pairs.hpp"
#include "numeric/spread.hpp"
#include "smf/spatial/analyses.hpp"

namespace adata::smf {
namespace {

using numeric::Contingency;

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

/// Of the sites with any call, as many as fit.
std::vector<Index> choose_matrix_sites(const numeric::BinaryCalls& calls, Index most,
                                       const std::string& group, Summary& summary) {
  const std::vector<Index> called = calls.site_counts().called;
  std::vector<Index> sites;
  for (Index site = 0; site < calls.sites(); ++site) {
    if (called[site] > 0) sites.push_back(site);
  }
  if (std::ssize(sites) > most) {
    summary.info(Code::Sampled, group,
                 fmt::format("site-by-site statistics use {} evenly spread sites of {}; "
                             "[[max_sites]] sets that",
                             with_commas(most), with_commas(std::ssize(sites))));
  }
  return numeric::spread(sites, most).chosen;
}

}  // namespace

SitePairResults compare_sites(const Preprocessed& experiment, const SpatialOptions& options,
                              Task& task) {
  const std::vector<SiteCalls> groups =
      calls_at(experiment, flags_of(options.correlation_sites), task);
  SitePairResults results;
  std::vector<std::vector<Index>> sites;
  for (std::size_t i = 0; i < groups.size(); ++i) {
    const ReadGroup& group = experiment.groups[i];
    sites.push_back(
        choose_matrix_sites(groups[i].calls, options.max_sites, group.name, task.summary()));
    if (sites[i].empty()) {
      task.summary().warn(Code::Missing, group.name,
                          "has no calls at the sites for site-by-site statistics");
      continue;
    }
    std::vector<Index>& positions = results.positions.set(group.name, {});
    for (const Index site : sites[i])
      positions.push_back(group.first_position + groups[i].offsets[site]);
  }
  if (results.positions.empty()) throw no_calls_at(options.correlation_sites, "correlation_sites");

  for (const Cohort& cohort : experiment.cohorts) {
    if (sites[cohort.group].empty()) continue;
    std::vector<Index> reads = numeric::spread(cohort.rows, options.correlation_reads).chosen;
    for (Index& read : reads) read = experiment.reads[read].number;
    const auto pairs = std::make_shared<const numeric::SitePairs>(groups[cohort.group].calls, reads,
                                                                  sites[cohort.group]);
    Named<ArrayPtr> by_method;
    for (const PairStatistic method : options.methods) {
      const auto i = static_cast<std::size_t>(method);
      by_method.set(std::string(kPairStatisticNames.at(i)),
                    pair_matrix<float>(pairs, DType::Float32, kPairFormulas.at(i)));
    }
    results.cohorts.push_back(
        {cohort.name, std::move(by_method),
         pair_matrix<std::int32_t>(pairs, DType::Int32, &Contingency::reads)});
  }
  return results;
}

}  // namespace adata::smf
