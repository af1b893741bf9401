#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "adata/base/shape.hpp"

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

/// Finds the strongest of some whole periods by the Lomb-Scargle periodogram.
class PeriodSearch {
 public:
  explicit PeriodSearch(Range periods);

  /// The highest peak once a quadratic trend is removed. Nothing if noise could well give it, or
  /// the signal is shorter than the shortest period or has under 40 values.
  std::optional<Index> strongest(const Signal& signal) const;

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
