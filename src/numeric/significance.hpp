#pragma once

#include <cmath>

// Test statistics as scores: standard deviations of a normal distribution, with a sign.
namespace adata::numeric {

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
