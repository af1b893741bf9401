#include "numeric/occupancy/association.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace adata::numeric {
namespace {

/// The chances of consecutive counts from `least` on, without those at either end that are too
/// small to matter.
struct CountChances {
  Index least = 0;
  std::vector<double> chances{1};

  void normalise() {
    constexpr double kNegligible = 1e-150;
    const double total = std::reduce(chances.begin(), chances.end());
    for (double& chance : chances) chance /= total;
    const auto matters = [](double chance) { return chance > kNegligible; };
    least += std::ranges::find_if(chances, matters) - chances.begin();
    std::erase_if(chances, std::not_fn(matters));
  }
};

CountChances hypergeometric(const Contingency& table) {
  const Index neither_less_both = table.reads - table.first - table.second;
  CountChances all{std::max<Index>(-neither_less_both, 0), {0}};
  for (Index both = all.least; both < std::min(table.first, table.second); ++both) {
    const auto ratio = static_cast<double>((table.first - both) * (table.second - both)) /
                       static_cast<double>((both + 1) * (neither_less_both + both + 1));
    all.chances.push_back(all.chances.back() + std::log(ratio));
  }
  const double highest = std::ranges::max(all.chances);
  for (double& chance : all.chances) chance = std::exp(chance - highest);
  all.normalise();
  return all;
}

CountChances sum_of(const CountChances& first, const CountChances& second) {
  CountChances sum{first.least + second.least,
                   std::vector<double>(first.chances.size() + second.chances.size() - 1)};
  for (std::size_t i = 0; i < first.chances.size(); ++i) {
    for (std::size_t j = 0; j < second.chances.size(); ++j)
      sum.chances[i + j] += first.chances[i] * second.chances[j];
  }
  sum.normalise();
  return sum;
}

}  // namespace

double expected_with_both(std::span<const Contingency> strata) {
  double expected = 0;
  for (const Contingency& one : strata)
    expected += static_cast<double>(one.first) * one.second / std::max(one.reads, 1);
  return expected;
}

double common_odds_ratio(std::span<const Contingency> strata) {
  double alike = 0;
  double unlike = 0;
  for (const auto [reads, first, second, both] : strata) {
    alike += static_cast<double>(both) * (reads - first - second + both) / std::max(reads, 1);
    unlike += static_cast<double>(first - both) * (second - both) / std::max(reads, 1);
  }
  return alike / unlike;
}

double chance_of_association(std::span<const Contingency> strata) {
  CountChances total;
  Index seen = 0;
  for (const Contingency& one : strata) {
    total = sum_of(total, hypergeometric(one));
    seen += one.both;
  }
  seen -= total.least;
  if (seen < 0 || seen >= std::ssize(total.chances)) return 0;
  // Counts that are equally likely may differ by rounding.
  const double bar = total.chances[seen] * (1 + 1e-7);
  double chance = 0;
  for (const double one : total.chances) chance += one <= bar ? one : 0;
  return std::min(chance, 1.0);
}

std::vector<double> false_discovery_rates(const std::vector<double>& chances) {
  std::vector<Index> tested = first_indices(std::ssize(chances));
  std::erase_if(tested, [&](Index i) { return std::isnan(chances[i]); });
  std::ranges::sort(tested, {}, [&](Index i) { return chances[i]; });
  std::vector<double> rates(chances.size(), NAN);
  double least = 1;
  for (std::size_t rank = tested.size(); rank > 0; --rank) {
    const Index i = tested[rank - 1];
    rates[i] = least = std::min(
        least, chances[i] * static_cast<double>(tested.size()) / static_cast<double>(rank));
  }
  return rates;
}

}  // namespace adata::numeric
