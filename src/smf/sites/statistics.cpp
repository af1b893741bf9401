#include "smf/sites/statistics.hpp"

#include <algorithm>
#include <map>

#include "smf/model/in_parallel.hpp"

namespace adata::smf {
namespace {

using numeric::ByMotifState;
using numeric::ShareCurve;

/// Gives `work` each site and a list to add its results to, on all threads.
template <class Result, class Work>
std::vector<Result> for_all_sites(const SiteMolecules& molecules, Task& task, const Work& work) {
  constexpr Index kRowsPerJob = 4096;
  std::vector<std::size_t> firsts{0};
  for (std::size_t site = 1; site <= molecules.sites.size(); ++site) {
    if (site == molecules.sites.size() ||
        molecules.first_rows[site] - molecules.first_rows[firsts.back()] >= kRowsPerJob)
      firsts.push_back(site);
  }
  std::vector<Result> all;
  const auto run_job = [&](std::size_t job) {
    std::vector<Result> own;
    for (std::size_t site = firsts[job]; site < firsts[job + 1]; ++site) work(site, own);
    return own;
  };
  in_parallel(firsts.size() - 1, task, run_job, [&](const std::vector<Result>& own) {
    all.insert(all.end(), own.begin(), own.end());
  });
  return all;
}

/// Some of one site's rows.
class Judged {
 public:
  void add(const SiteRow& row) {
    ++by_state_.at(static_cast<std::size_t>(row.state));
    if (row.is_judged()) likelihoods_.push_back(row.likelihoods);
  }

  Index known() const { return by_state_[0] + by_state_[1] + by_state_[2]; }
  /// Those whose own state has what is measured.
  Index having(SiteMeasure measure) const {
    const auto [bound, open, nucleosome, unknown] = by_state_;
    return measure == SiteMeasure::Accessibility ? bound + open : bound;
  }

  /// For the shares that are in a nucleosome and that are bound, in the order of SiteMeasure.
  std::array<ShareCurve, 2> curves() const {
    constexpr double kHardlyAny = 0.01;
    const ByMotifState shares = numeric::likeliest_shares(likelihoods_, kHardlyAny);
    return {ShareCurve(likelihoods_, shares, numeric::kNucleosome),
            ShareCurve(likelihoods_, shares, numeric::kBound)};
  }

  Occupancy occupancy(std::size_t site, std::size_t sample) const {
    const auto [covered, bound] = curves();
    const auto [least_bound, most_bound] = bound.interval();
    const auto [least_covered, most_covered] = covered.interval();
    return {site,
            sample,
            by_state_,
            {bound.likeliest(), least_bound, most_bound},
            {1 - covered.likeliest(), 1 - most_covered, 1 - least_covered}};
  }

 private:
  std::array<Index, 4> by_state_{};
  std::vector<ByMotifState> likelihoods_;
};

std::map<Index, Judged> by_group(std::span<const SiteRow> rows, const OriginGroups& groups) {
  std::map<Index, Judged> all;
  for (const SiteRow& row : rows) all[groups[row.origin]].add(row);
  return all;
}

template <class Test>
void add_q_values(std::vector<Test>& tests) {
  std::vector<double> chances(tests.size());
  std::ranges::transform(tests, chances.begin(), &SiteTest::p_value);
  const std::vector<double> rates = numeric::false_discovery_rates(chances);
  for (std::size_t i = 0; i < tests.size(); ++i) tests[i].q_value = rates[i];
}

/// Two motifs that both lie in linkers are both unbound, which says nothing of their factors.
bool is_depleted(const SiteRow& row) {
  constexpr Index kLongerThanLinkers = 150;
  return row.is_accessible() && row.patch_length >= kLongerThanLinkers;
}

void count_pair(numeric::Contingency& table, bool first, bool second) {
  table = {table.reads + 1, table.first + static_cast<int>(first),
           table.second + static_cast<int>(second), table.both + static_cast<int>(first && second)};
}

void add_pair(const SiteMolecules& molecules, std::size_t first, std::size_t second,
              const OriginGroups& samples, std::vector<SitePair>& pairs) {
  std::map<Index, std::array<numeric::Contingency, kSiteMeasureNames.size()>> by_sample;
  const std::span<const SiteRow> others = molecules.rows_at(second);
  auto other = others.begin();
  for (const SiteRow& row : molecules.rows_at(first)) {
    while (other != others.end() && other->molecule < row.molecule) ++other;
    if (other == others.end() || other->molecule != row.molecule || !row.is_known() ||
        !other->is_known())
      continue;
    auto& [accessible, bound, bound_if_depleted] = by_sample[samples[row.origin]];
    count_pair(accessible, row.is_accessible(), other->is_accessible());
    count_pair(bound, row.is_bound(), other->is_bound());
    if (is_depleted(row) && is_depleted(*other))
      count_pair(bound_if_depleted, row.is_bound(), other->is_bound());
  }
  for (std::size_t measure = 0; measure < kSiteMeasureNames.size() && !by_sample.empty();
       ++measure) {
    std::vector<numeric::Contingency> strata;
    numeric::Contingency all;
    for (const auto& entry : by_sample) {
      const numeric::Contingency& own = strata.emplace_back(entry.second[measure]);
      all = {all.reads + own.reads, all.first + own.first, all.second + own.second,
             all.both + own.both};
    }
    const double chance = all.reads > 0 ? numeric::chance_of_association(strata) : NAN;
    pairs.push_back({{first, static_cast<SiteMeasure>(measure), chance},
                     second,
                     all,
                     numeric::expected_with_both(strata),
                     numeric::common_odds_ratio(strata)});
  }
}

/// A site's shares settle doubts, but never give a molecule a state that its own calls speak
/// against.
bool is_borne_out(SiteState state, const SiteRow& row) {
  if ((state == SiteState::Nucleosome) != (row.patch_length == 0)) return false;
  // A few calls of an open motif are often all unmodified.
  constexpr double kSurelyBound = 20;
  const auto [bound, free, at_edge, nucleosome] = row.likelihoods;
  const double odds = bound / std::max(free, at_edge);
  return state == SiteState::Bound ? odds > 1 : state != SiteState::Open || odds < kSurelyBound;
}

}  // namespace

void judge_states(SiteMolecules& molecules, Index least_calls, Task& task) {
  constexpr double kPriorMolecules = 0.5;
  for_all_sites<int>(molecules, task, [&](std::size_t site, std::vector<int>& /*none*/) {
    std::vector<SiteRow*> rows;
    std::vector<ByMotifState> likelihoods;
    for (Index i = molecules.first_rows[site]; i < molecules.first_rows[site + 1]; ++i) {
      if (molecules.rows[i].calls >= least_calls)
        likelihoods.push_back(rows.emplace_back(&molecules.rows[i])->likelihoods);
    }
    const ByMotifState shares = numeric::likeliest_shares(likelihoods, kPriorMolecules);
    for (std::size_t i = 0; i < rows.size(); ++i) {
      const auto [bound, free, at_edge, nucleosome] = numeric::posterior_of(likelihoods[i], shares);
      const std::array chances{bound, free + at_edge, nucleosome};
      const auto state =
          static_cast<SiteState>(std::ranges::max_element(chances) - chances.begin());
      if (is_borne_out(state, *rows[i])) rows[i]->state = state;
      rows[i]->bound_probability = static_cast<float>(bound);
      rows[i]->open_probability = static_cast<float>(free + at_edge);
    }
  });
}

void estimate_occupancy(const SiteMolecules& molecules, const OriginGroups& samples,
                        SiteResults& results, Task& task) {
  results.by_site =
      for_all_sites<Occupancy>(molecules, task, [&](std::size_t site, std::vector<Occupancy>& out) {
        Judged all;
        for (const SiteRow& row : molecules.rows_at(site)) all.add(row);
        out.push_back(all.occupancy(site, 0));
      });
  results.by_sample =
      for_all_sites<Occupancy>(molecules, task, [&](std::size_t site, std::vector<Occupancy>& out) {
        for (const auto& [sample, own] : by_group(molecules.rows_at(site), samples))
          out.push_back(own.occupancy(site, sample));
      });
}

std::vector<SitePair> test_pairs(const SiteMolecules& molecules, const OriginGroups& samples,
                                 Index distance, Task& task) {
  // Keeps the table linear in the sites, however densely they lie.
  constexpr Index kMostPartners = 50;
  const std::vector<Site>& sites = molecules.sites;
  std::vector<Index> order = numeric::first_indices(std::ssize(sites));
  std::ranges::stable_sort(order, {},
                           [&](Index i) { return std::tie(sites[i].contig, sites[i].middle); });
  std::vector<Index> ranks(order.size());
  for (Index rank = 0; rank < std::ssize(order); ++rank) ranks[order[rank]] = rank;
  auto pairs =
      for_all_sites<SitePair>(molecules, task, [&](std::size_t site, std::vector<SitePair>& out) {
        for (Index rank = ranks[site] + 1;
             rank < std::min(ranks[site] + 1 + kMostPartners, std::ssize(order)); ++rank) {
          const Site& next = sites[order[rank]];
          if (next.contig != sites[site].contig || next.middle - sites[site].middle > distance)
            break;
          // Motifs that overlap share their calls.
          if (next.judged.begin >= sites[site].judged.end)
            add_pair(molecules, site, order[rank], samples, out);
        }
      });
  add_q_values(pairs);
  return pairs;
}

std::vector<SiteDifference> test_differences(const SiteMolecules& molecules,
                                             const OriginGroups& groups, Task& task) {
  auto all = for_all_sites<SiteDifference>(
      molecules, task, [&](std::size_t site, std::vector<SiteDifference>& out) {
        std::map<Index, Judged> both = by_group(molecules.rows_at(site), groups);
        const std::array curves{both[0].curves(), both[1].curves()};
        for (const SiteMeasure measure : {SiteMeasure::Accessibility, SiteMeasure::Occupancy}) {
          const ShareCurve& first = curves[0].at(static_cast<std::size_t>(measure));
          const ShareCurve& second = curves[1].at(static_cast<std::size_t>(measure));
          const auto share = [&](const ShareCurve& curve) {
            return measure == SiteMeasure::Accessibility ? 1 - curve.likeliest()
                                                         : curve.likeliest();
          };
          const auto narrow = [](Index count) { return static_cast<std::int32_t>(count); };
          const numeric::Contingency states{
              narrow(both[0].known() + both[1].known()), narrow(both[0].known()),
              narrow(both[0].having(measure) + both[1].having(measure)),
              narrow(both[0].having(measure))};
          // The first test allows for an enzyme that worked harder in one group, and the second is
          // exact with few molecules. Both must agree. Without molecules the first is NaN, which
          // std::max keeps.
          const double chance = std::max(ShareCurve::chance_of_difference(first, second),
                                         numeric::chance_of_association({&states, 1}));
          out.push_back({{site, measure, chance},
                         {both[0].known(), both[1].known()},
                         {share(first), share(second)}});
        }
      });
  add_q_values(all);
  return all;
}

}  // namespace adata::smf
