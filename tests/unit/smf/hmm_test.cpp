#include "numeric/hmm/hmm.hpp"

#include <numeric>

#include "../support.hpp"
#include "numeric/hmm/evidence.hpp"

namespace adata::test {
namespace {

using numeric::HmmModel;
using numeric::Transitions;

double pick_chance(Index most_percent = 99) {
  return static_cast<double>(pick(1, most_percent)) / 100;
}

HmmModel pick_hmm(Transitions transitions) {
  return HmmModel{transitions,
                  pick_chance(),
                  pick_chance(45),
                  pick_chance(45),
                  {{pick_chance(), pick_chance()}, {pick_chance(), pick_chance()}}}
      .normalised();
}

/// The joint chance of the calls and of each path, whose bit t is 1 if step t is accessible.
std::vector<double> chances_of_all_paths(const numeric::HmmRead& read, const HmmModel& model) {
  const bool by_base = model.transitions == Transitions::Distance;
  std::vector<int> symbols(by_base ? read.span().size() : read.called().size(), -1);
  for (Index site = read.called().begin; site < read.called().end; ++site) {
    symbols[by_base ? read.sites().positions[site] - read.span().begin
                    : site - read.called().begin] = read.symbol(site);
  }
  std::vector<double> chances(std::size_t{1} << symbols.size(), 1);
  for (std::size_t path = 0; path < chances.size(); ++path) {
    double opening = model.start_accessible;
    for (std::size_t t = 0; t < symbols.size(); ++t) {
      const bool open = (path >> t & 1) != 0;
      const HmmModel::Emission emission = model.likelihood(symbols[t]);
      chances[path] *= open ? opening * emission.accessible : (1 - opening) * emission.covered;
      opening = open ? 1 - model.leave_accessible : model.leave_protected;
    }
  }
  return chances;
}

/// Ragged reads on a few unevenly spaced sites of two channels.
struct TinyReads {
  TinyReads() {
    for (Index site = 0; site < calls.sites(); ++site) {
      sites.positions.push_back(2 * site + pick(0, 1));
      sites.channels.push_back(static_cast<std::uint8_t>(pick(0, 1)));
    }
    for (Index read = 0; read < calls.reads(); ++read) {
      for (Index site = 0; site < calls.sites(); ++site)
        calls.set(read, site, static_cast<int>(pick(-1, 1)));
      if (const numeric::HmmRead one(calls, read, sites); !one.called().empty())
        reads.push_back(one);
    }
  }

  numeric::BinaryCalls calls{pick(1, 20), pick(1, 4)};
  numeric::HmmSites sites;
  std::vector<numeric::HmmRead> reads;
};

RC_GTEST_PROP(Hmm, PosteriorsAreSumsOverAllPaths, (bool by_base)) {
  const TinyReads tiny;
  const Transitions transitions = by_base ? Transitions::Distance : Transitions::Site;
  const std::array models{pick_hmm(transitions), pick_hmm(transitions)};
  std::vector<numeric::HmmCase> cases;
  cases.reserve(tiny.reads.size());
  for (const numeric::HmmRead& read : tiny.reads) cases.push_back({read, &models.at(pick(0, 1))});
  const auto posteriors = numeric::hmm_posteriors(cases);
  for (std::size_t i = 0; i < cases.size(); ++i) {
    const std::vector<double> paths = chances_of_all_paths(cases[i].read, *cases[i].model);
    RC_ASSERT((std::size_t{1} << posteriors[i].size()) == paths.size());
    for (std::size_t t = 0; t < posteriors[i].size(); ++t) {
      std::array<double, 2> sums{};
      for (std::size_t path = 0; path < paths.size(); ++path) sums.at(path >> t & 1) += paths[path];
      RC_ASSERT(std::abs(posteriors[i][t] - sums[1] / (sums[0] + sums[1])) < 1e-6);
    }
  }
}

RC_GTEST_PROP(Hmm, ViterbiFindsTheLikeliestStatesOfTheSites, (bool by_base)) {
  const TinyReads tiny;
  const HmmModel model = pick_hmm(by_base ? Transitions::Distance : Transitions::Site);
  for (const numeric::HmmRead& read : tiny.reads) {
    // Paths that differ only between the sites count as one.
    const std::vector<double> paths = chances_of_all_paths(read, model);
    const Range sites = read.called();
    std::vector<double> chances(std::size_t{1} << sites.size());
    for (std::size_t path = 0; path < paths.size(); ++path) {
      std::size_t at_sites = 0;
      for (Index i = 0; i < sites.size(); ++i) {
        const Index step = by_base ? tiny.sites.positions[sites.begin + i] - read.span().begin : i;
        at_sites |= (path >> step & 1) << i;
      }
      chances[at_sites] += paths[path];
    }
    const std::vector<float> states = numeric::hmm_viterbi({read, &model});
    std::size_t found = 0;
    for (std::size_t i = 0; i < states.size(); ++i) found |= std::size_t{states[i] == 1} << i;
    RC_ASSERT(chances[found] >= std::ranges::max(chances) * (1 - 1e-9));
  }
}

RC_GTEST_PROP(Hmm, FittingByDistanceClimbsTheTrueLikelihood, ()) {
  const TinyReads tiny;
  RC_PRE(!tiny.reads.empty());
  const HmmModel start = pick_hmm(Transitions::Distance);
  Task task(pick_resources());
  const auto curve = numeric::fit_hmm(tiny.reads, start, {}, task).log_likelihoods;
  double expected = 0;
  for (const numeric::HmmRead& read : tiny.reads) {
    const std::vector<double> paths = chances_of_all_paths(read, start);
    expected += std::log(std::accumulate(paths.begin(), paths.end(), 0.0));
  }
  RC_ASSERT(std::abs(curve.front() - expected) < 1e-9);
  for (std::size_t i = 1; i < curve.size(); ++i) RC_ASSERT(curve[i] > curve[i - 1] - 1e-5);
}

TEST(Hmm, RecoversTheRatesOfAChainSeenAtScatteredSites) {
  std::mt19937 random(1);
  const auto happens = [&](double chance) {
    return static_cast<double>(random()) < chance * 0x1p32;
  };
  numeric::HmmSites sites;
  for (Index base = 0; base < 3000; ++base) {
    if (happens(0.1)) sites.positions.push_back(base);
  }
  sites.channels.resize(sites.positions.size());
  numeric::BinaryCalls calls(400, std::ssize(sites.positions));
  std::vector<numeric::HmmRead> reads;
  for (Index read = 0; read < calls.reads(); ++read) {
    bool open = happens(0.2);
    for (Index base = 0, site = 0; site < calls.sites(); ++base) {
      if (base == sites.positions[site])
        calls.set(read, site++, happens(open ? 0.6 : 0.05) ? 1 : -1);
      open = open != happens(open ? 0.02 : 0.005);
    }
    reads.emplace_back(calls, read, sites);
  }
  Task task;
  const auto fit = numeric::fit_hmm(reads, {Transitions::Distance, 0.5, 0.01, 0.01}, {}, task);
  EXPECT_TRUE(numeric::shows_two_states(reads, fit));
  EXPECT_NEAR(fit.model.leave_accessible, 0.02, 0.002);
  EXPECT_NEAR(fit.model.leave_protected, 0.005, 0.0005);
  EXPECT_NEAR(fit.model.emissions[0].accessible, 0.6, 0.02);
  EXPECT_NEAR(fit.model.emissions[0].covered, 0.05, 0.005);
}

}  // namespace
}  // namespace adata::test
