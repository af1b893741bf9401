#include "smf/report/numbers.hpp"

#include <algorithm>
#include <cmath>

namespace adata::smf::figures {

Json rounded(double value, int decimals) {
  const double unit = std::pow(10.0, decimals);
  return std::isfinite(value) ? Json(std::round(value * unit) / unit) : Json();
}

double quantile(std::vector<double> values, double share) {
  std::erase_if(values, [](double value) { return !std::isfinite(value); });
  if (values.empty()) return NAN;
  const double rank = share * static_cast<double>(values.size() - 1);
  const auto below = values.begin() + static_cast<Index>(rank);
  std::nth_element(values.begin(), below, values.end());
  const double above =
      below + 1 == values.end() ? *below : *std::min_element(below + 1, values.end());
  return std::lerp(*below, above, rank - std::floor(rank));
}

double share_of(Index part, Index whole) {
  return whole == 0 ? NAN : static_cast<double>(part) / static_cast<double>(whole);
}

}  // namespace adata::smf::figures
