#include "numeric/lengths/run_lengths.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace adata::numeric {
namespace {

/// One number for each length.
using Curve = std::array<double, kLongestRun>;

Curve smoothed(const Curve& values, double width) {
  Curve result{};
  for (int i = 0; i < kLongestRun; ++i) {
    for (int j = 0; j < kLongestRun; ++j) {
      const double away = (i - j) / width;
      if (std::abs(away) < 4) result[i] += std::exp(-away * away / 2) * values[j];
    }
  }
  return result;
}

/// A *hazard* is the chance that a run which has reached a length ends there. This scales the
/// `prior` ones by the ratio of the runs that ended nearby to those that it expects.
Curve hazards_near(const Curve& prior, const Curve& ended, const Curve& at_risk, double width) {
  constexpr double kPriorRuns = 5;
  Curve expected;
  std::ranges::transform(prior, at_risk, expected.begin(), std::multiplies());
  expected = smoothed(expected, width);
  Curve hazards = smoothed(ended, width);
  for (int i = 0; i < kLongestRun; ++i) {
    const double ratio = (hazards[i] + kPriorRuns) / (expected[i] + kPriorRuns);
    hazards[i] = std::min(prior[i] * ratio, 0.95);
  }
  return hazards;
}

}  // namespace

RunLengths RunLengths::geometric(double leave) {
  RunLengths lengths{.leave = leave};
  for (int i = 0; i < kLongestRun; ++i) lengths.chances[i] = leave * std::pow(1 - leave, i);
  return lengths;
}

std::array<double, kLongestRun + 1> RunLengths::survival() const {
  std::array<double, kLongestRun + 1> longer{1};
  for (int i = 0; i < kLongestRun; ++i) longer[i + 1] = std::max(longer[i] - chances[i], 0.0);
  return longer;
}

double RunLengths::mean_steps() const {
  const auto longer = survival();
  return std::reduce(longer.begin(), longer.end() - 1) + longer.back() / leave;
}

RunLengths RunLengths::floored() const {
  constexpr double kShare = 1e-4;
  RunLengths mixed = geometric(1.0 / kLongestRun);
  for (int i = 0; i < kLongestRun; ++i)
    mixed.chances[i] = std::lerp(chances[i], mixed.chances[i], kShare);
  mixed.leave = std::clamp(leave, 1e-4, 0.95);
  return mixed;
}

RunCounts& RunCounts::operator+=(const RunCounts& other) {
  for (int i = 0; i < kLongestRun; ++i) {
    ended[i] += other.ended[i];
    cut[i] += other.cut[i];
  }
  long_runs += other.long_runs;
  long_ended += other.long_ended;
  long_steps += other.long_steps;
  return *this;
}

RunLengths estimate_lengths(const RunCounts& counts, const RunLengths* prior) {
  Curve at_risk;
  double longer = counts.long_runs;
  for (int i = kLongestRun - 1; i >= 0; --i) {
    at_risk[i] = longer + counts.ended[i];
    longer = at_risk[i] + counts.cut[i];
  }
  const auto sum = [](const Curve& curve) { return std::reduce(curve.begin(), curve.end()); };
  const double even = (sum(counts.ended) + 1) / (sum(at_risk) + kLongestRun);
  const RunLengths usual = prior != nullptr ? prior->floored() : RunLengths::geometric(even);
  const auto survival = usual.survival();
  Curve hazards;
  for (int i = 0; i < kLongestRun; ++i)
    hazards[i] = prior != nullptr ? usual.chances[i] / survival[i] : even;
  for (const double width : {4.0, 1.5, 0.5})
    hazards = hazards_near(hazards, counts.ended, at_risk, width);

  RunLengths lengths{.leave = (counts.long_ended + 1) / (counts.long_steps + 1 / usual.leave)};
  double left = 1;
  for (int i = 0; i < kLongestRun; ++i) {
    lengths.chances[i] = left * hazards[i];
    left -= lengths.chances[i];
  }
  return lengths;
}

}  // namespace adata::numeric
