#include "numeric/spacing/site_pairs.hpp"

#include <bit>
#include <cmath>

#include "numeric/dispatch.hpp"

namespace adata::numeric {
namespace {

constexpr std::int32_t kLeastReadsForTests = 10;

ADATA_CLONED_FOR("popcnt")
Contingency tabulate(std::span<const BinaryCalls::Word> first,
                     std::span<const BinaryCalls::Word> second) {
  Contingency counts;
  for (std::size_t i = 0; i < first.size(); ++i) {
    counts.reads += std::popcount(first[i].called & second[i].called);
    counts.first += std::popcount(first[i].modified & second[i].called);
    counts.second += std::popcount(first[i].called & second[i].modified);
    counts.both += std::popcount(first[i].modified & second[i].modified);
  }
  return counts;
}

}  // namespace

double Contingency::pearson() const {
  const double n = reads;
  const double margins = first * (n - first) * second * (n - second);
  return margins > 0 ? (both * n - static_cast<double>(first) * second) / std::sqrt(margins) : NAN;
}

double Contingency::joint_frequency() const {
  return reads > 0 ? static_cast<double>(both) / reads : 0;
}

double Contingency::chi_squared() const {
  const double correlation = pearson();
  return reads >= kLeastReadsForTests ? reads * correlation * correlation : NAN;
}

double Contingency::relative_risk() const {
  if (reads < kLeastReadsForTests || first == 0 || second == both) return NAN;
  return (static_cast<double>(both) / first) /
         (static_cast<double>(second - both) / (reads - first));
}

SitePairs::SitePairs(const BinaryCalls& calls, const std::vector<Index>& reads,
                     const std::vector<Index>& sites)
    : by_site_(std::ssize(sites), std::ssize(reads)) {
  for (Index j = 0; j < std::ssize(reads); ++j) {
    for (Index i = 0; i < std::ssize(sites); ++i) by_site_.set(i, j, calls.at(reads[j], sites[i]));
  }
}

std::vector<Contingency> SitePairs::count(const Box& pairs) const {
  std::vector<Contingency> counts;
  counts.reserve(volume(pairs.count));
  for (Index i = pairs.along(0).begin; i < pairs.along(0).end; ++i) {
    for (Index j = pairs.along(1).begin; j < pairs.along(1).end; ++j)
      counts.push_back(tabulate(by_site_.row(i), by_site_.row(j)));
  }
  return counts;
}

}  // namespace adata::numeric
