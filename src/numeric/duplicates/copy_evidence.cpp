#include "numeric/duplicates/copy_evidence.hpp"

#include <algorithm>
#include <cmath>

#include "numeric/significance.hpp"

namespace adata::numeric {
namespace {

/// Of the difference between the calls at two sites, over families weighted by their size.
class DifferenceMoments {
 public:
  void add(double difference, double weight) {
    weights_ += weight;
    squared_weights_ += weight * weight;
    sum_ += weight * difference;
    squares_ += weight * difference * difference;
  }

  /// Unbiased; NaN for fewer than two families.
  double variance() const {
    const double pairs = weights_ * weights_ - squared_weights_;
    return pairs > 0 ? (squares_ * weights_ - sum_ * sum_) / pairs : NAN;
  }

 private:
  double weights_ = 0;
  double squared_weights_ = 0;
  double sum_ = 0;
  double squares_ = 0;
};

/// Where the best rising line through the points (x, y) meets x = 0, less one standard error.
double cautious_intercept(const std::vector<std::pair<double, double>>& points) {
  if (points.size() < 3) return 0;
  const auto count = static_cast<double>(points.size());
  const auto mean = [&](auto term) {
    double sum = 0;
    for (const auto& [x, y] : points) sum += term(x, y);
    return sum / count;
  };
  const double mean_x = mean([](double x, double) { return x; });
  const double mean_y = mean([](double, double y) { return y; });
  const double spread = mean([&](double x, double) { return std::pow(x - mean_x, 2); });
  const double covariance = mean([&](double x, double y) { return (x - mean_x) * (y - mean_y); });
  const double slope = spread > 0 ? std::max(covariance / spread, 0.0) : 0;
  const double intercept = mean_y - slope * mean_x;
  const double scatter =
      mean([&](double x, double y) { return std::pow(y - intercept - slope * x, 2); });
  const double leverage = 1 + (spread > 0 ? mean_x * mean_x / spread : 0);
  return std::max(intercept - std::sqrt(scatter * leverage / (count - 2)), 0.0);
}

}  // namespace

void CopyEvidence::ContextCounts::add(const Call& call) {
  ++counts.at(call.context).at(call.modified ? 1 : 0);
}

double CopyEvidence::ContextCounts::chance_of(const Call& call) const {
  const auto [zeros, ones] = counts.at(call.context);
  return ((call.modified ? ones : zeros) + 0.5) / (zeros + ones + 1);
}

CopyEvidence::CopyEvidence(const BinaryCalls& calls, const std::vector<SitePlace>& places,
                           const std::vector<Index>& family_sizes, double distance, double chance)
    : calls_(calls),
      distance_(distance),
      chance_(chance),
      order_(first_indices(calls.sites())),
      by_site_(calls.sites()) {
  std::ranges::sort(order_, {}, [&](Index site) { return places[site]; });
  for (Index read = 0; read < calls.reads(); ++read) {
    if (family_sizes[read] == 0) continue;
    for (const Call& call : calls_of(read)) by_site_[call.site].add(call);
  }
  same_chromatin_distance_ = same_chromatin_distance(places, family_sizes);
}

bool CopyEvidence::shows_copy(Index read, const CloseRead& other, Index close_reads) const {
  // First, the two must differ less than molecules with the same chromatin would.
  if (chance_of_at_most(other.differing, other.shared, same_chromatin_distance_) *
          static_cast<double>(close_reads) >
      chance_)
    return false;
  // Second, the read must be far likelier as a copy, with any number of errors that the distance
  // allows, than as a molecule of its own. An independent read reaches a likelihood ratio R against
  // one given read with a chance of at most 1 / R.
  const double errors = log_ways_to_choose(other.shared, other.differing) +
                        std::log1p(distance_ * static_cast<double>(other.shared));
  const double log_ratio =
      std::min(surprise(read, other.read), surprise(other.read, read)) - errors;
  return log_ratio >= std::log(static_cast<double>(calls_.reads()) / chance_);
}

bool CopyEvidence::could_show_copy(Index read) const {
  return shows_copy(read, {read, calls_.called(read), 0}, 1);
}

std::vector<CopyEvidence::Call> CopyEvidence::calls_of(Index read) const {
  std::vector<Call> calls;
  for (const Index site : order_) {
    if (const int call = calls_.at(read, site); call != 0) calls.push_back({site, call > 0, 0});
  }
  // At either end, the one neighbour stands for both.
  for (std::size_t i = 0; i < calls.size() && calls.size() > 1; ++i) {
    const Call& before = calls[i > 0 ? i - 1 : 1];
    const Call& after = calls[i + 1 < calls.size() ? i + 1 : i - 1];
    calls[i].context = (before.modified ? 2 : 0) + (after.modified ? 1 : 0);
  }
  return calls;
}

/// Minus the log of the chance of a read's calls, at the sites that the other has too. Each call is
/// predicted from its neighbours, so footprints and open patches cost next to nothing. The better
/// of two predictions counts: that of other reads at this site, and that of this read at other
/// sites, as the enzyme favours some sites and works harder on some molecules.
double CopyEvidence::surprise(Index read, Index other) const {
  const std::vector<Call> calls = calls_of(read);
  ContextCounts own;
  for (const Call& call : calls) own.add(call);
  double sum = 0;
  for (const Call& call : calls) {
    if (calls_.at(other, call.site) != 0)
      sum -= std::log(std::max(by_site_[call.site].chance_of(call), own.chance_of(call)));
  }
  return sum;
}

/// The share of sites at which two molecules with the same chromatin would differ. Two sites no
/// distance apart are in the same state, so they disagree just as often. That is extrapolated from
/// how neighbours disagree: the nugget of the variogram.
double CopyEvidence::same_chromatin_distance(const std::vector<SitePlace>& places,
                                             const std::vector<Index>& family_sizes) const {
  constexpr Index kFarthest = 30;  // About a linker, beyond which disagreement levels off.
  std::vector<DifferenceMoments> moments(order_.size());
  for (Index read = 0; read < calls_.reads(); ++read) {
    for (std::size_t i = 1; i < order_.size() && family_sizes[read] > 0; ++i) {
      const int first = calls_.at(read, order_[i - 1]);
      const int second = calls_.at(read, order_[i]);
      if (first != 0 && second != 0)
        moments[i].add((first - second) / 2.0, static_cast<double>(family_sizes[read]));
    }
  }
  std::vector<std::pair<double, double>> by_lag;
  for (std::size_t i = 1; i < order_.size(); ++i) {
    const SitePlace& first = places[order_[i - 1]];
    const SitePlace& second = places[order_[i]];
    const Index lag = second.position - first.position;
    if (first.kind == second.kind && lag <= kFarthest && !std::isnan(moments[i].variance()))
      by_lag.emplace_back(lag, moments[i].variance());
  }
  return cautious_intercept(by_lag);
}

}  // namespace adata::numeric
