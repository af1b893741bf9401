#include "smf/spatial/positionwise.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "adata/views.hpp"
#include "core/text.hpp"
#include "numeric/spacing/site_pairs.hpp"
#include "numeric/spread.hpp"

namespace adata::smf {
namespace {

using numeric::Contingency;

struct PairMethod {
  std::string_view name;
  double (Contingency::*statistic)() const;
};

constexpr std::array<PairMethod, 4> kPairMethods{{
    {"pearson", &Contingency::pearson},
    {"binary_covariance", &Contingency::joint_frequency},
    {"chi_squared", &Contingency::chi_squared},
    {"relative_risk", &Contingency::relative_risk},
}};

std::vector<PairMethod> pair_methods_named(const std::vector<std::string>& names) {
  std::vector<PairMethod> methods;
  for (const std::string& name : names) {
    if (lower_case(name) == "all") return {kPairMethods.begin(), kPairMethods.end()};
    const auto* found = std::ranges::find(kPairMethods, lower_case(name), &PairMethod::name);
    if (found == kPairMethods.end()) {
      throw UsageError(
          "there is no method '" + name + "'",
          "Choose from pearson, binary_covariance, chi_squared, relative_risk and all");
    }
    methods.push_back(*found);
  }
  return methods;
}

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
                             "--max-sites sets that",
                             with_commas(most), with_commas(std::ssize(sites))));
  }
  return numeric::spread(sites, most).chosen;
}

}  // namespace

void add_positionwise_statistics(Experiment& experiment, const std::vector<Cohort>& cohorts,
                                 const Settings& settings, Task& task) {
  constexpr Index kMostMatrixSites = 20'000;
  const std::vector<PairMethod> methods =
      pair_methods_named(settings.list("correlation_matrix_types"));
  const Index most_sites = settings.whole("correlation_matrix_max_sites", 1, kMostMatrixSites);
  const Index most_reads = settings.whole("correlation_matrix_max_reads", 1, kMaxAxisLength);
  const std::vector<std::string> type_names = settings.list("correlation_matrix_site_types");
  const SiteFlags wanted = flags_of(site_types_named(type_names));

  std::vector<std::vector<Index>> offsets;
  offsets.reserve(experiment.groups.size());
  for (const ReadGroup& group : experiment.groups)
    offsets.push_back(experiment.sites_of(group, wanted));
  const std::vector<numeric::BinaryCalls> calls = experiment.binary_calls(offsets, task);

  Mapping positions;
  std::vector<std::vector<Index>> sites;
  for (std::size_t i = 0; i < experiment.groups.size(); ++i) {
    const ReadGroup& group = experiment.groups[i];
    sites.push_back(choose_matrix_sites(calls[i], most_sites, group.name, task.summary()));
    std::vector<Index> own;
    for (const Index site : sites[i]) own.push_back(group.first_position + offsets[i][site]);
    if (own.empty()) {
      task.summary().warn(Code::Missing, group.name,
                          "has no calls at the sites for site-by-site statistics");
    } else {
      positions.set(uns_key(group.name), in_memory(Values::of(DType::Int64, own)));
    }
  }
  if (positions.empty()) throw no_calls_at(type_names, "--correlation-sites");

  Mapping results;
  Mapping read_counts;
  for (const Cohort& cohort : cohorts) {
    if (sites[cohort.group].empty()) continue;
    std::vector<Index> reads = numeric::spread(cohort.rows, most_reads).chosen;
    for (Index& read : reads) read = experiment.places[read].second;
    const auto pairs =
        std::make_shared<const numeric::SitePairs>(calls[cohort.group], reads, sites[cohort.group]);
    const std::string sample = uns_key(cohort.sample);
    const std::string strand = uns_key(experiment.groups[cohort.group].name);
    for (const PairMethod& method : methods) {
      mapping_at(mapping_at(results, std::string(method.name)), sample)
          .set(strand, pair_matrix<float>(pairs, DType::Float32, method.statistic));
    }
    if (!methods.empty()) {
      mapping_at(read_counts, sample)
          .set(strand, pair_matrix<std::int32_t>(pairs, DType::Int32, &Contingency::reads));
    }
  }
  Mapping& uns = experiment.dataset.uns;
  uns.set("positionwise_result", std::move(results));
  uns.set("positionwise_result_n", std::move(read_counts));
  uns.set("positionwise_positions", std::move(positions));
}

}  // namespace adata::smf
