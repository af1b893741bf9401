#pragma once

#include <cmath>

#include "adata/shape.hpp"
#include "numeric/tally.hpp"

// Shares and the chances of counts. A score is a test statistic in standard deviations of a normal
// distribution, with a sign.
namespace adata::numeric {

/// NaN if `whole` is 0.
inline double share_of(Index part, Index whole) {
  return whole == 0 ? NAN : static_cast<double>(part) / static_cast<double>(whole);
}

/// The chance of `successes` or fewer in `trials`, each of which succeeds with chance `rate`.
double chance_of_at_most(Index successes, Index trials, double rate);

/// The same for `successes` or more.
double chance_of_at_least(Index successes, Index trials, double rate);

inline double chance_of_at_most(Tally seen, double rate) {
  return chance_of_at_most(std::llround(seen.ones), std::llround(seen.calls), rate);
}
inline double chance_of_at_least(Tally seen, double rate) {
  return chance_of_at_least(std::llround(seen.ones), std::llround(seen.calls), rate);
}

/// The natural logarithm of the number of ways to choose `k` of `n`.
double log_ways_to_choose(Index n, Index k);

/// Student's t, by Wallace's approximation.
inline double score_of_t(double t, double degrees) {
  return std::copysign(std::sqrt((degrees - 0.5) * std::log1p(t * t / degrees)), t);
}

/// A count of `hits` in `trials` against a `chance` of each, by the likelihood ratio.
inline double binomial_score(double hits, double trials, double chance) {
  const auto term = [](double seen, double expected) {
    return seen > 0 ? seen * std::log(seen / expected) : 0;
  };
  const double ratio = term(hits, trials * chance) + term(trials - hits, trials * (1 - chance));
  return std::copysign(std::sqrt(2 * std::fmax(ratio, 0)), hits - trials * chance);
}

}  // namespace adata::numeric
