#pragma once

#include "adata/task.hpp"
#include "numeric/lengths/length_model.hpp"

namespace adata::numeric {

/// What a fit assumes where the calls say little.
struct LengthPrior {
  /// Without it, no length is preferred.
  std::optional<RunModel> runs;
  /// Only their pattern counts, as the overall level of each is always fitted.
  ByState<ContextRates> rates;
  /// Whether the calls may not change those runs, and those patterns.
  bool fixes_runs = false;
  ByState<bool> fixes_rates{};
};

struct TrainingRead {
  ContextCalls calls;
  /// How much it counts for the lengths and the contexts' rates.
  double weight = 1;
};

struct LengthFit {
  LengthModel model;
  /// The calls that the last round put in each state.
  ByState<ContextCounts> counts;
  /// Before each round.
  std::vector<double> log_likelihoods;
};

/// Expectation and maximisation, on all threads. The result does not depend on their number.
LengthFit fit_lengths(std::vector<TrainingRead> reads, const LengthModel& start,
                      const LengthPrior& prior, Task& task);

}  // namespace adata::numeric
