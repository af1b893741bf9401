#include "numeric/duplicates/duplicates.hpp"

#include <numeric>

#include "../support.hpp"

namespace adata::test {
namespace {

using numeric::BinaryCalls;

/// Read i is a copy of molecule i % molecules, with errors and missing calls at the given rates.
BinaryCalls copies_of(Index molecules, Index reads, Index sites, double errors, double missing) {
  std::mt19937 random(pick(0, 1 << 30));
  std::vector<int> truth(molecules * sites);
  for (int& call : truth) call = random() % 2 == 0 ? 1 : -1;
  std::bernoulli_distribution is_wrong(errors);
  std::bernoulli_distribution is_missing(missing);
  BinaryCalls calls(reads, sites);
  for (Index read = 0; read < reads; ++read) {
    for (Index site = 0; site < sites; ++site) {
      const int call = truth[read % molecules * sites + site];
      if (!is_missing(random)) calls.set(read, site, is_wrong(random) ? -call : call);
    }
  }
  return calls;
}

bool are_close(const BinaryCalls& calls, Index a, Index b, numeric::Closeness closeness) {
  double shared = 0;
  double differing = 0;
  for (Index site = 0; site < calls.sites(); ++site) {
    const int product = calls.at(a, site) * calls.at(b, site);
    shared += product != 0 ? 1 : 0;
    differing += product < 0 ? 1 : 0;
  }
  return shared >= static_cast<double>(closeness.least_shared_sites) &&
         differing < closeness.distance * shared;
}

RC_GTEST_PROP(Duplicates, LinkingFindsTheComponentsOfAllPairs, ()) {
  const BinaryCalls calls = copies_of(pick(1, 10), pick(0, 30), pick(1, 150), 0.04, 0.2);
  // No ratio of two counts is exactly this distance.
  const numeric::Closeness closeness{0.07001, pick(1, 60)};
  std::vector<Index> expected(calls.reads());
  std::iota(expected.begin(), expected.end(), 0);
  for (Index b = 0; b < calls.reads(); ++b) {
    for (Index a = 0; a < b; ++a) {
      const auto [low, high] = std::minmax({expected[a], expected[b]});
      if (are_close(calls, a, b, closeness)) std::ranges::replace(expected, high, low);
    }
  }
  Task task(pick_resources());
  RC_ASSERT(numeric::link_close_reads(calls, closeness, task) == expected);
}

RC_GTEST_PROP(Duplicates, CopiesJoinTheirOwnMoleculeAndIndependentReadsStay, ()) {
  const Index molecules = 60;
  const BinaryCalls calls = copies_of(molecules, molecules + pick(0, 6), 400, 0.005, 0.05);
  std::vector<numeric::SitePlace> places(calls.sites());
  for (Index site = 0; site < calls.sites(); ++site) places[site] = {.position = 10 * site};
  Task task(pick_resources());
  const std::vector<Index> keepers = numeric::find_copies(calls, places, {}, 1e-3, task).keepers;
  for (Index read = 0; read < calls.reads(); ++read) RC_ASSERT(keepers[read] == read % molecules);
}

}  // namespace
}  // namespace adata::test
