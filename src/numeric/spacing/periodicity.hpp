#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "adata/shape.hpp"

// Regular spacing in a signal that is known only at some positions.
namespace adata::numeric {

/// Values at whole, ascending positions.
struct Signal {
  std::vector<std::int32_t> positions;
  std::vector<float> values;
};

enum class Normalisation {
  /// The mean product over the pairs at a lag, over the variance.
  Mean,
  /// The sum of those products over the sum of squares, which fades with the number of pairs.
  Sum
};

struct Autocorrelation {
  /// For each lag from 0. NaN without pairs, and throughout for a constant signal.
  std::vector<float> values;
  std::vector<std::int32_t> pairs;
};

Autocorrelation autocorrelation(const Signal& signal, Index lags, Normalisation normalisation);

struct Period {
  /// 0 if there is none.
  Index length = 0;
  /// Roughly how often patches as long as the signal's own, but without a period, give such a peak.
  double chance = 1;
};

/// Finds the strongest of some whole periods by the Lomb-Scargle periodogram.
class PeriodSearch {
 public:
  explicit PeriodSearch(Range periods);

  /// The highest peak once a quadratic trend is removed. There is none if the signal is shorter
  /// than the shortest period or has under 40 values.
  Period strongest(const Signal& signal) const;

  Range periods() const { return {std::ssize(phases_.front()) + 1, std::ssize(phases_.back())}; }

 private:
  /// The cosine and sine of the phase, and of twice the phase, at each position of one period.
  struct Phase {
    float cos, sin, cos2, sin2;
  };

  static double power(std::span<const Phase> phases, std::span<const float> values,
                      std::span<const float> known, double count);

  /// One period more on each side, to tell whether the outermost are peaks.
  std::vector<std::vector<Phase>> phases_;
};

}  // namespace adata::numeric
