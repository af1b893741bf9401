#include "numeric/significance.hpp"

#include <unsupported/Eigen/SpecialFunctions>

namespace adata::numeric {

double chance_of_at_most(Index successes, Index trials, double rate) {
  return chance_of_at_least(trials - successes, trials, 1 - rate);
}

double chance_of_at_least(Index successes, Index trials, double rate) {
  if (successes <= 0) return 1;
  if (successes > trials) return 0;
  return Eigen::numext::betainc(static_cast<double>(successes),
                                static_cast<double>(trials - successes + 1),
                                std::clamp(rate, 0.0, 1.0));
}

double log_ways_to_choose(Index n, Index k) {
  // Unlike std::lgamma, it sets no global variable.
  const auto log_factorial = [](Index m) {
    return Eigen::numext::lgamma(static_cast<double>(m + 1));
  };
  return log_factorial(n) - log_factorial(k) - log_factorial(n - k);
}

}  // namespace adata::numeric
