#include "numeric/spacing/regular_spacing.hpp"

#include <algorithm>
#include <cmath>

#include "numeric/significance.hpp"

namespace adata::numeric {
namespace {

constexpr Index kBinWidth = 5;
constexpr double kFalseAlarms = 0.001;
/// Below this chance, a single read's period is clear.
constexpr double kClearChance = 0.01;

/// One read's values, added up in bins from its first call on.
class BinnedRead {
 public:
  void add(Index position, double value) {
    if (sums_.empty()) origin_ = position;
    const auto bin = static_cast<std::size_t>((position - origin_) / kBinWidth);
    sums_.resize(bin + 2, sums_.empty() ? Sum() : sums_.back());
    sums_.back().values += value;
    ++sums_.back().calls;
  }

  struct Sum {
    double values = 0;
    double calls = 0;
  };

  /// The products of all values that lie `lag` bases apart, give or take `margin`, and their
  /// number.
  Sum products(Index lag, Index margin) const {
    const Index bins = std::ssize(sums_) - 1;
    const Index nearest = (lag - margin + kBinWidth / 2) / kBinWidth;
    const Index furthest = (lag + margin + kBinWidth / 2) / kBinWidth;
    Sum total;
    for (Index i = 0; i + nearest < bins; ++i) {
      const Sum& from = sums_[i + nearest];
      const Sum& to = sums_[std::min(i + furthest + 1, bins)];
      total.values += (sums_[i + 1].values - sums_[i].values) * (to.values - from.values);
      total.calls += (sums_[i + 1].calls - sums_[i].calls) * (to.calls - from.calls);
    }
    return total;
  }

 private:
  Index origin_ = 0;
  /// Of all bins before each.
  std::vector<Sum> sums_;
};

}  // namespace

SpacingEvidence::SpacingEvidence(const BinaryCalls& calls, const std::vector<Index>& reads,
                                 const std::vector<Index>& positions, const PeriodSearch& search,
                                 const std::vector<Period>& own_periods) {
  std::vector<Tally> mean(calls.sites());
  for (const Index read : reads)
    for_each_call(calls, read, [&](Index site, bool modified) {
      mean[site] += {modified ? 1.0 : 0, 1};
    });
  Signal pattern;
  for (Index site = 0; site < calls.sites(); ++site) {
    if (mean[site].calls == 0) continue;
    pattern.positions.push_back(static_cast<std::int32_t>(positions[site]));
    pattern.values.push_back(static_cast<float>(mean[site].share()));
  }
  mean_has_period_ = search.strongest(pattern).chance < kFalseAlarms;
  for (const Index read : reads) add_read(calls, read, positions, mean, search.periods());
  for (const Period& own : own_periods) {
    reads_ += own.length > 0 ? 1 : 0;
    clearly_periodic_reads_ += own.chance < kClearChance ? 1 : 0;
  }
}

void SpacingEvidence::add_read(const BinaryCalls& calls, Index read,
                               const std::vector<Index>& positions, const std::vector<Tally>& mean,
                               Range periods) {
  BinnedRead departures;
  double deepest = 0;
  Tally own;
  for_each_call(calls, read, [&](Index site, bool modified) {
    const double depth = mean[site].calls;
    const double call = modified ? 1 : 0;
    // A mean of few reads lies close to each of them. The root is Bessel's correction for that.
    if (depth > 1)
      departures.add(positions[site], (call - mean[site].share()) * std::sqrt(depth / (depth - 1)));
    deepest = std::max(deepest, depth);
    own += {call, 1};
  });
  if (own.ones == 0 || own.ones == own.calls) return;
  // As a correlation, so that the reads on which the enzyme worked best do not drown the rest.
  const double variance = own.share() * (1 - own.share());
  for (std::size_t i = 0; i < kPeriodsTried; ++i) {
    const Index period =
        periods.begin + periods.size() * Index(2 * i + 1) / Index{2 * kPeriodsTried};
    const BinnedRead::Sum trough = departures.products(period / 2, period / 8);
    const BinnedRead::Sum peak = departures.products(period, period / 8);
    if (trough.calls == 0 || peak.calls == 0) continue;
    rises_[i].push_back({(peak.values / peak.calls - trough.values / trough.calls) / variance,
                         std::min(peak.calls, trough.calls), deepest / (deepest - 1)});
  }
}

void SpacingEvidence::add(const SpacingEvidence& other) {
  for (std::size_t i = 0; i < kPeriodsTried; ++i)
    rises_[i].insert(rises_[i].end(), other.rises_[i].begin(), other.rises_[i].end());
  reads_ += other.reads_;
  clearly_periodic_reads_ += other.clearly_periodic_reads_;
}

double SpacingEvidence::Estimate::score(double difference) const {
  return reads < 3 || error == 0 ? 0 : score_of_t(difference / error, reads - 1);
}

SpacingEvidence::Estimate SpacingEvidence::estimate(std::size_t period) const {
  Estimate found;
  double pairs = 0;
  for (const ReadRise& one : rises_[period]) {
    found.rise += one.rise * one.pairs;
    found.reads += 1 / one.redundancy;
    pairs += one.pairs;
  }
  if (found.reads <= 1) return {};
  found.rise /= pairs;
  double squares = 0;
  for (const ReadRise& one : rises_[period])
    squares += one.redundancy * std::pow((one.rise - found.rise) * one.pairs, 2);
  found.error = std::sqrt(squares * found.reads / (found.reads - 1)) / pairs;
  return found;
}

std::size_t SpacingEvidence::likeliest_period() const {
  std::array<double, kPeriodsTried> scores{};
  for (std::size_t i = 0; i < kPeriodsTried; ++i) {
    const Estimate own = estimate(i);
    scores[i] = own.score(own.rise);
  }
  return std::ranges::max_element(scores) - scores.begin();
}

bool SpacingEvidence::has_many_periodic_reads() const {
  // A read's chance is judged by a fit to that read, and so is too small by up to this factor.
  constexpr double kOptimism = 3;
  constexpr double kLeastScore = 3.7;
  return 5 * clearly_periodic_reads_ >= reads_ &&
         binomial_score(clearly_periodic_reads_, reads_, kOptimism * kClearChance) >= kLeastScore;
}

SpacingVerdict SpacingEvidence::verdict() const {
  constexpr double kLeastScore = 3.3;
  // Enough reads make anything significant. Chromatin rises by about 0.1, and bacterial DNA by
  // 0.01.
  constexpr double kLeastRise = 0.015;
  const std::size_t period = likeliest_period();
  const Estimate best = estimate(period);
  const bool rises = best.rise >= kLeastRise && best.score(best.rise) >= kLeastScore;
  // Reads that all repeat one pattern are one witness, not many. Their departures from it clearly
  // fail to rise, which rules this test out.
  const bool many_agree = best.score(kLeastRise - best.rise) <= 0 && has_many_periodic_reads();
  return {mean_has_period_ || rises || many_agree, period, best.rise};
}

bool SpacingEvidence::falls_short_of(const SpacingVerdict& pool) const {
  const Estimate own = estimate(pool.period);
  return own.rise < pool.rise / 2 && own.score(pool.rise - own.rise) > 2;
}

}  // namespace adata::numeric
