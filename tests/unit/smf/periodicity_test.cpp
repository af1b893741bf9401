#include "numeric/spacing/periodicity.hpp"

#include <numbers>
#include <numeric>

#include "../support.hpp"

namespace adata::test {
namespace {

/// Calls of 0 or 1 at a tenth of the positions, with the chance of a 1 that `chance_at` gives.
numeric::Signal scattered_calls(Index length, unsigned seed,
                                const std::function<double(int)>& chance_at) {
  std::mt19937 random(seed);
  numeric::Signal signal;
  for (int position = 0; position < length; ++position) {
    if (random() % 10 > 0) continue;
    signal.positions.push_back(position);
    signal.values.push_back(std::bernoulli_distribution(chance_at(position))(random) ? 1 : 0);
  }
  return signal;
}

RC_GTEST_PROP(Periodicity, AutocorrelationIsTheSumOverAllPairs, (unsigned seed)) {
  const numeric::Signal signal = scattered_calls(pick(400, 900), seed, [](int) { return 0.5; });
  const std::vector<float>& values = signal.values;
  const Index lags = pick(1, 200);
  const double mean =
      std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
  std::vector<double> sums(lags);
  std::vector<std::int32_t> pairs(lags);
  for (std::size_t b = 0; b < values.size(); ++b) {
    for (std::size_t a = 0; a <= b; ++a) {
      const Index lag = signal.positions[b] - signal.positions[a];
      if (lag >= lags) continue;
      sums[lag] += (values[a] - mean) * (values[b] - mean);
      ++pairs[lag];
    }
  }
  const auto found = numeric::autocorrelation(signal, lags, numeric::Normalisation::Sum);
  RC_ASSERT(found.pairs == pairs);
  for (Index lag = 0; lag < lags; ++lag)
    RC_ASSERT((pairs[lag] == 0 ? std::isnan(found.values[lag])
                               : std::abs(found.values[lag] - sums[lag] / sums[0]) < 1e-4));
}

RC_GTEST_PROP(Periodicity, APlantedPeriodIsFoundAtAnyPhase, (unsigned seed)) {
  static const numeric::PeriodSearch search({100, 300});
  const Index period = pick(140, 240);
  const numeric::Period found =
      search.strongest(scattered_calls(8000, seed, [&, phase = pick(0, period)](int position) {
        return 0.5 + 0.4 * std::cos(2 * std::numbers::pi * static_cast<double>(position + phase) /
                                    static_cast<double>(period));
      }));
  RC_ASSERT(std::abs(found.length - period) <= 2 && found.chance < 1e-3);
}

TEST(Periodicity, NoiseIsRarelyTakenForAPeriod) {
  const numeric::PeriodSearch search({100, 300});
  int taken = 0;
  for (unsigned seed = 0; seed < 200; ++seed)
    taken += search.strongest(scattered_calls(4000, seed, [](int) { return 0.3; })).chance < 0.05
                 ? 1
                 : 0;
  EXPECT_LE(taken, 20);
}

}  // namespace
}  // namespace adata::test
