#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

namespace adata::numeric {

/// What to give for a quantile that lies between two values, as NumPy's `method` does.
enum class Between { Linear, Higher };

/// Of the finite values; NaN if there are none.
inline double quantile(std::vector<double> values, double share,
                       Between between = Between::Linear) {
  std::erase_if(values, [](double value) { return !std::isfinite(value); });
  if (values.empty()) return NAN;
  const double exact = share * static_cast<double>(values.size() - 1);
  const double rank = between == Between::Higher ? std::ceil(exact) : exact;
  const auto below = values.begin() + static_cast<std::ptrdiff_t>(rank);
  std::nth_element(values.begin(), below, values.end());
  const double above =
      below + 1 == values.end() ? *below : *std::min_element(below + 1, values.end());
  return std::lerp(*below, above, rank - std::floor(rank));
}

}  // namespace adata::numeric
