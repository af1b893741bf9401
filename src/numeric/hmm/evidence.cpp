#include "numeric/hmm/evidence.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

namespace adata::numeric {
namespace {

std::vector<Tally> channel_tallies(std::span<const HmmRead> reads) {
  std::vector<Tally> channels;
  for (const HmmRead& read : reads) {
    read.for_each_call([&](Index, std::size_t channel, Tally call) {
      if (channel >= channels.size()) channels.resize(channel + 1);
      channels[channel] += call;
    });
  }
  return channels;
}

/// The log-likelihood of the calls at the rate that suits them best.
double best_likelihood(Tally tally) {
  const auto term = [&](double count) {
    return count > 0 ? count * std::log(count / tally.calls) : 0;
  };
  return term(tally.ones) + term(tally.calls - tally.ones);
}

/// The logarithm of their mean likelihood over all rates, to Stirling's approximation.
double mean_likelihood(Tally tally) {
  return best_likelihood(tally) - std::log(tally.calls + 1) / 2;
}

double summed(const std::vector<Tally>& channels, double (*term)(Tally)) {
  return std::transform_reduce(channels.begin(), channels.end(), 0.0, std::plus(), term);
}

double mean_of(const std::vector<double>& values) {
  return std::reduce(values.begin(), values.end()) / static_cast<double>(values.size());
}

/// Whether nearby values are alike. Each is multiplied by the next one that lies beyond the bases
/// an enzyme recognises, and the sum is compared with what shuffling each series would give.
class NearProducts {
 public:
  void add(const std::vector<Index>& positions, const std::vector<double>& values) {
    constexpr Index kReach = 6;
    if (values.size() < 3) return;
    const double mean = mean_of(values);
    const auto count = static_cast<double>(values.size());
    double spread = 0;
    for (const double value : values) spread += (value - mean) * (value - mean) / (count - 1);
    for (std::size_t i = 0, j = 1; j < values.size();) {
      if (positions[j] - positions[i] < kReach) {
        ++j;
        continue;
      }
      excess_ += (values[i++] - mean) * (values[j] - mean) + spread / count;
      variance_ += spread * spread;
      ++pairs_;
    }
  }

  double covariance() const { return pairs_ > 0 ? excess_ / pairs_ : 0; }
  bool is_significant() const { return variance_ > 1e-12 && excess_ > 3 * std::sqrt(variance_); }

 private:
  double excess_ = 0;
  double variance_ = 0;
  double pairs_ = 0;
};

/// The mean pattern of reads that share their sites.
struct SitePattern {
  const HmmSites* sites;
  std::vector<Tally> calls;
  /// Sums of the calls less their read's mean.
  std::vector<double> centred;

  void add_to(NearProducts& products) const {
    std::vector<Index> positions;
    std::vector<double> values;
    for (std::size_t site = 0; site < calls.size(); ++site) {
      if (calls[site].calls == 0) continue;
      positions.push_back(sites->positions[site]);
      values.push_back(centred[site] / std::sqrt(calls[site].calls));
    }
    products.add(positions, values);
  }
};

/// How much more alike nearby calls are than any two of the same read. A read's own rate cancels,
/// and the calls compared are too far apart to share the bases that an enzyme recognises.
struct Patchiness {
  double covariance = 0;
  /// Whether chance is ruled out, for patches that differ among reads or for those that they share.
  bool is_significant = false;
  /// Of the patches that differ among reads, or 0 if chance explains them.
  double own_covariance = 0;
};

Patchiness patchiness(std::span<const HmmRead> reads) {
  const std::vector<Tally> channels = channel_tallies(reads);
  std::map<const HmmSites*, std::size_t> numbers;
  std::vector<SitePattern> patterns;
  std::vector<Index> positions;
  std::vector<double> values;
  const auto gather = [&](const HmmRead& read, const auto& expected) {
    positions.clear();
    values.clear();
    read.for_each_call([&](Index site, std::size_t channel, Tally call) {
      positions.push_back(read.sites().positions[site]);
      values.push_back(call.ones - expected(site, channel));
    });
  };

  NearProducts all;
  for (const HmmRead& read : reads) {
    const std::size_t sites = read.sites().positions.size();
    if (numbers.try_emplace(&read.sites(), patterns.size()).second)
      patterns.push_back({&read.sites(), std::vector<Tally>(sites), std::vector<double>(sites)});
    gather(read, [&](Index, std::size_t channel) { return channels[channel].share(); });
    all.add(positions, values);
    SitePattern& pattern = patterns[numbers[&read.sites()]];
    read.for_each_call([&, mean = mean_of(values)](Index site, std::size_t channel, Tally call) {
      pattern.calls[site] += call;
      pattern.centred[site] += call.ones - channels[channel].share() - mean;
    });
  }

  // What the reads share is one observation however many they are, so it is judged apart.
  NearProducts shared;
  for (const SitePattern& pattern : patterns) pattern.add_to(shared);
  NearProducts own;
  for (const HmmRead& read : reads) {
    const SitePattern& pattern = patterns[numbers[&read.sites()]];
    gather(read, [&](Index site, std::size_t) { return pattern.calls[site].share(); });
    own.add(positions, values);
  }
  return {all.covariance(), own.is_significant() || shared.is_significant(),
          own.is_significant() ? own.covariance() : 0};
}

/// Of calls without states: with one rate for all reads, or a rate for each if that is likelier.
double one_state_likelihood(std::span<const HmmRead> reads) {
  double apart = 0;
  for (const HmmRead& read : reads) apart += summed(channel_tallies({&read, 1}), mean_likelihood);
  return std::max(apart, summed(channel_tallies(reads), mean_likelihood));
}

}  // namespace

bool shows_two_states(std::span<const HmmRead> reads, const HmmFit& fit) {
  if (reads.empty()) return false;
  const HmmModel& model = fit.model;
  const std::vector<Tally> channels = channel_tallies(reads);
  double calls = 0;
  double contrast = 0;
  for (std::size_t i = 0; i < channels.size(); ++i) {
    calls += channels[i].calls;
    contrast += channels[i].calls * (model.emissions[i].accessible - model.emissions[i].covered);
  }
  const auto more_parameters = static_cast<double>(3 + model.emissions.size());
  const double gain = fit.log_likelihoods.back() - summed(channels, best_likelihood);
  const auto halves = [](const HmmModel::Emission& one) {
    return one.accessible > 2 * one.covered;
  };
  if (gain <= more_parameters / 2 * std::log(calls + 1) ||
      std::ranges::none_of(model.emissions, halves))
    return false;

  // States that last for whole reads, or for single sites, leave next to none of their variance as
  // covariance between nearby calls. Nucleosomes leave about half.
  constexpr double kLeastShare = 0.1;
  const double open = model.leave_protected / (model.leave_accessible + model.leave_protected);
  const double variance = open * (1 - open) * std::pow(contrast / calls, 2);
  const Patchiness patches = patchiness(reads);
  return patches.is_significant && patches.covariance > kLeastShare * variance;
}

bool differ_in_patches(std::span<const HmmRead> reads) {
  // Nucleosomes give some 0.04.
  constexpr double kLeastCovariance = 0.008;
  return !reads.empty() && patchiness(reads).own_covariance > kLeastCovariance;
}

bool contradicts(std::span<const HmmRead> reads, const HmmModel& model, Task& task) {
  constexpr double kOdds = 1000;
  if (reads.empty()) return false;
  const double with_states = fit_hmm(reads, model, {.iterations = 1}, task).log_likelihoods.front();
  return one_state_likelihood(reads) - with_states > std::log(kOdds) &&
         !patchiness(reads).is_significant;
}

}  // namespace adata::numeric
