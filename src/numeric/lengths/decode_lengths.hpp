#pragma once

#include "numeric/lengths/length_model.hpp"

namespace adata::numeric {

struct LengthCase {
  ContextCalls calls;
  const LengthTables* tables;
};

/// What the model makes of one read, from its first call to its last.
struct LengthPosterior {
  /// At each base.
  std::vector<float> accessible;
  /// At each step.
  std::vector<float> short_protected;
  /// For each call, the logarithm of how much likelier it is if accessible. That is judged as the
  /// kinds of accessible run nearby would have it.
  std::vector<float> log_ratios;
  /// Its likeliest activity, or NaN if hardly a call is accessible; and the level that the chances
  /// above assume.
  double activity = 1;
  int level = 0;
};

/// A read's result does not depend on the others, but many at once are much faster.
std::vector<LengthPosterior> length_posteriors(std::span<const LengthCase> reads);

/// The likeliest sequence of runs: for each base from the first call to the last, 1 if accessible.
std::vector<float> likeliest_runs(const LengthCase& read, int level);

}  // namespace adata::numeric
