#include "numeric/occupancy/mixture.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace adata::numeric {
namespace {

/// The point from `inside` towards `outside` at which `holds` stops being true.
template <class Test>
double border_between(double inside, double outside, Test holds) {
  constexpr int kHalvings = 20;
  if (holds(outside)) return outside;
  for (int i = 0; i < kHalvings; ++i) {
    const double middle = (inside + outside) / 2;
    (holds(middle) ? inside : outside) = middle;
  }
  return inside;
}

}  // namespace

ByMotifState posterior_of(const ByMotifState& likelihood, const ByMotifState& shares) {
  ByMotifState joint;
  std::ranges::transform(likelihood, shares, joint.begin(), std::multiplies());
  const double scale = 1 / std::reduce(joint.begin(), joint.end());
  for (double& chance : joint) chance *= scale;
  return joint;
}

ByMotifState likeliest_shares(std::span<const ByMotifState> likelihoods, double prior_molecules) {
  constexpr int kMostRounds = 500;
  constexpr double kSettled = 1e-4;
  ByMotifState shares;
  shares.fill(1.0 / shares.size());
  const double molecules =
      static_cast<double>(likelihoods.size()) + shares.size() * prior_molecules;
  double moved = 1;
  for (int round = 0; round < kMostRounds && moved > kSettled; ++round) {
    ByMotifState sums;
    sums.fill(prior_molecules);
    for (const ByMotifState& one : likelihoods)
      std::ranges::transform(sums, posterior_of(one, shares), sums.begin(), std::plus());
    moved = 0;
    for (std::size_t state = 0; state < shares.size(); ++state) {
      moved += std::abs(sums[state] / molecules - shares[state]);
      shares[state] = sums[state] / molecules;
    }
  }
  return shares;
}

ShareCurve::ShareCurve(std::span<const ByMotifState> likelihoods, const ByMotifState& shares,
                       MotifState state) {
  ByMotifState others = shares;
  others[state] = 0;
  const double total = std::reduce(others.begin(), others.end());
  leanings_.reserve(likelihoods.size());
  for (const ByMotifState& one : likelihoods) {
    const double otherwise =
        std::inner_product(one.begin(), one.end(), others.begin(), 0.0) / total;
    leanings_.push_back(one[state] / (one[state] + otherwise));
  }
  maximise();
}

void ShareCurve::maximise() {
  // The logarithm is concave, so its slope falls.
  const auto rises = [&](double share) {
    double slope = 0;
    for (const double one : leanings_)
      slope += (2 * one - 1) / (share * one + (1 - share) * (1 - one));
    return slope > 0;
  };
  likeliest_ = leanings_.empty() ? NAN : border_between(0, 1, rises);
}

double ShareCurve::log_likelihood(double share) const {
  constexpr double kSmallestProduct = 1e-200;
  double sum = 0;
  double product = 1;
  for (const double one : leanings_) {
    product *= share * one + (1 - share) * (1 - one);
    if (product < kSmallestProduct) sum += std::log(std::exchange(product, 1));
  }
  return sum + std::log(product);
}

std::array<double, 2> ShareCurve::interval() const {
  // Half the 95th percentile of chi-squared with one degree of freedom.
  constexpr double kDrop = 1.9207;
  if (leanings_.empty()) return {NAN, NAN};
  const auto is_kept = [&, bar = log_likelihood(likeliest_) - kDrop](double share) {
    return log_likelihood(share) >= bar;
  };
  return {border_between(likeliest_, 0, is_kept), border_between(likeliest_, 1, is_kept)};
}

double ShareCurve::chance_of_difference(const ShareCurve& first, const ShareCurve& second) {
  if (first.leanings_.empty() || second.leanings_.empty()) return NAN;
  ShareCurve both = first;
  both.leanings_.insert(both.leanings_.end(), second.leanings_.begin(), second.leanings_.end());
  both.maximise();
  const auto best = [](const ShareCurve& curve) { return curve.log_likelihood(curve.likeliest_); };
  return std::erfc(std::sqrt(std::max(best(first) + best(second) - best(both), 0.0)));
}

}  // namespace adata::numeric
