#include "numeric/peaks.hpp"

#include <algorithm>
#include <numeric>

namespace adata::numeric {
namespace {

std::vector<Index> local_maxima(std::span<const double> values) {
  std::vector<Index> maxima;
  for (Index first = 1; first + 1 < std::ssize(values); ++first) {
    if (values[first] <= values[first - 1]) continue;
    Index last = first;
    while (last + 2 < std::ssize(values) && values[last + 1] == values[first]) ++last;
    if (values[last + 1] < values[first]) maxima.push_back((first + last) / 2);
    first = last;
  }
  return maxima;
}

std::vector<bool> far_enough(std::span<const double> values, const std::vector<Index>& maxima,
                             Index distance) {
  std::vector<Index> order(maxima.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, std::greater(),
                    [&](Index i) { return std::pair(values[maxima[i]], i); });
  std::vector<bool> kept(maxima.size(), true);
  for (const Index i : order) {
    if (!kept[i]) continue;
    for (Index j = i - 1; j >= 0 && maxima[i] - maxima[j] < distance; --j) kept[j] = false;
    for (Index j = i + 1; j < std::ssize(maxima) && maxima[j] - maxima[i] < distance; ++j)
      kept[j] = false;
  }
  return kept;
}

/// For each value, the lowest since the last higher one.
template <class Iterator>
std::vector<double> lowest_since_higher(Iterator first, Iterator last) {
  struct Summit {
    double height;
    double lowest;
  };
  std::vector<Summit> in_sight;
  std::vector<double> lowest;
  for (; first != last; ++first) {
    Summit here{*first, *first};
    for (; !in_sight.empty() && in_sight.back().height <= here.height; in_sight.pop_back())
      here.lowest = std::min(here.lowest, in_sight.back().lowest);
    in_sight.push_back(here);
    lowest.push_back(here.lowest);
  }
  return lowest;
}

}  // namespace

std::vector<double> moving_average(std::span<const double> values, Index window) {
  const auto at = [&](Index i) { return i >= 0 && i < std::ssize(values) ? values[i] : 0.0; };
  const Index ahead = (window - 1) / 2;
  std::vector<double> means(values.size());
  double sum = 0;
  for (Index i = -ahead; i < std::ssize(values); ++i) {
    // Taking the difference first keeps a flat stretch exactly flat.
    sum += at(i + ahead) - at(i + ahead - window);
    if (i >= 0) means[i] = sum / static_cast<double>(window);
  }
  return means;
}

std::vector<Peak> find_peaks(std::span<const double> values, const PeakOptions& options) {
  const std::vector<Index> maxima = local_maxima(values);
  const std::vector<bool> kept = far_enough(values, maxima, options.distance);
  const std::vector<double> left = lowest_since_higher(values.begin(), values.end());
  const std::vector<double> right = lowest_since_higher(values.rbegin(), values.rend());
  std::vector<Peak> peaks;
  for (std::size_t i = 0; i < maxima.size(); ++i) {
    const Index at = maxima[i];
    const double prominence = values[at] - std::max(left[at], right[values.size() - 1 - at]);
    if (kept[i] && prominence >= options.prominence) peaks.push_back({at, values[at], prominence});
  }
  return peaks;
}

}  // namespace adata::numeric
