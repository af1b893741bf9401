#pragma once

#include <span>
#include <vector>

#include "adata/shape.hpp"

namespace adata::numeric {

/// The centred mean of `window` values, with zeros beyond the ends. An even window reaches further
/// back than ahead, as in NumPy's convolve.
std::vector<double> moving_average(std::span<const double> values, Index window);

struct PeakOptions {
  /// Of two maxima that are closer, the taller is kept; of equal ones, the later.
  Index distance = 1;
  double prominence = 0;
};

struct Peak {
  /// The middle of a flat top, rounded down.
  Index position;
  double height;
  /// How far it rises above the higher of the lowest points between it and higher ground.
  double prominence;
};

/// Local maxima in order, thinned by distance and then by prominence, as SciPy's find_peaks does.
std::vector<Peak> find_peaks(std::span<const double> values, const PeakOptions& options);

}  // namespace adata::numeric
