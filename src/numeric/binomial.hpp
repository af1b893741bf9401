#pragma once

#include "adata/shape.hpp"

namespace adata::numeric {

/// The chance of `successes` or fewer in `trials`, each of which succeeds with chance `rate`.
double chance_of_at_most(Index successes, Index trials, double rate);

/// The same for `successes` or more.
double chance_of_at_least(Index successes, Index trials, double rate);

/// The natural logarithm of the number of ways to choose `k` of `n`.
double log_ways_to_choose(Index n, Index k);

}  // namespace adata::numeric
