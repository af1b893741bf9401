#include "numeric/spacing/periodicity.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <complex>
#include <cstring>
#include <numbers>
#include <numeric>

#include "numeric/dispatch.hpp"

namespace adata::numeric {
namespace {

constexpr Index kLagsAtOnce = 64;

bool is_constant(const Signal& signal) {
  return std::ranges::adjacent_find(signal.values, std::not_equal_to()) == signal.values.end();
}

/// A signal from its first position on, with zeros where it is unknown and as padding.
struct SpelledOut {
  std::vector<float> values;
  std::vector<float> known;

  SpelledOut(const Signal& signal, std::span<const double> own_values, Index padding)
      : values(signal.positions.back() - signal.positions.front() + 1 + padding),
        known(values.size()) {
    for (std::size_t i = 0; i < own_values.size(); ++i) {
      values[signal.positions[i] - signal.positions.front()] = static_cast<float>(own_values[i]);
      known[signal.positions[i] - signal.positions.front()] = 1;
    }
  }
};

/// Adds to `sums` the products of the values at `starts` with those 0, 1, 2, ... further on.
ADATA_CLONED_FOR("avx2")
void add_lagged_products(const float* values, std::span<const std::int32_t> starts,
                         std::int32_t origin, std::span<double> sums) {
  constexpr Index kLanes = 8;
  // Spelled out as vectors, so that a block of sums stays in registers.
  using Lanes = float __attribute__((vector_size(kLanes * sizeof(float))));
  for (Index first = 0; first < std::ssize(sums); first += kLagsAtOnce) {
    std::array<Lanes, kLagsAtOnce / kLanes> block{};
    for (const std::int32_t start : starts) {
      const float* here = values + (start - origin);
      for (Index i = 0; i < std::ssize(block); ++i) {
        Lanes later;
        std::memcpy(&later, here + first + i * kLanes, sizeof later);
        block[i] += *here * later;
      }
    }
    for (Index lag = 0; lag < kLagsAtOnce; ++lag)
      sums[first + lag] += block[lag / kLanes][lag % kLanes];
  }
}

std::vector<double> lagged_products(const std::vector<float>& values,
                                    std::span<const std::int32_t> positions, Index padded_lags) {
  // Few enough that single precision loses nothing that the result could show.
  constexpr std::size_t kStartsAtOnce = 128;
  std::vector<double> sums(padded_lags);
  for (std::size_t at = 0; at < positions.size(); at += kStartsAtOnce) {
    add_lagged_products(values.data(),
                        positions.subspan(at, std::min(kStartsAtOnce, positions.size() - at)),
                        positions.front(), sums);
  }
  return sums;
}

/// What is left after the least-squares polynomial of this degree, by orthogonal polynomials.
std::vector<double> detrended(const Signal& signal, int degree) {
  std::vector<double> rest(signal.values.begin(), signal.values.end());
  const auto remove_from = [](std::vector<double>& from, const std::vector<double>& basis) {
    const double share = std::transform_reduce(from.begin(), from.end(), basis.begin(), 0.0) /
                         std::transform_reduce(basis.begin(), basis.end(), basis.begin(), 0.0);
    for (std::size_t i = 0; i < from.size(); ++i) from[i] -= share * basis[i];
  };
  std::vector<std::vector<double>> bases{std::vector<double>(rest.size(), 1)};
  while (std::ssize(bases) <= degree) {
    std::vector<double> next = bases.back();
    for (std::size_t i = 0; i < next.size(); ++i)
      next[i] *= signal.positions[i] - signal.positions.front();
    for (const std::vector<double>& basis : bases) remove_from(next, basis);
    bases.push_back(std::move(next));
  }
  for (const std::vector<double>& basis : bases) remove_from(rest, basis);
  return rest;
}

/// Adds up the values that are whole periods apart. Those after the last whole period must be zero.
ADATA_CLONED_FOR("avx2")
void fold(std::span<const float> values, std::span<float> one_period) {
  std::ranges::fill(one_period, 0);
  for (std::size_t at = 0; at + one_period.size() <= values.size(); at += one_period.size()) {
    for (std::size_t i = 0; i < one_period.size(); ++i) one_period[i] += values[at + i];
  }
}

/// The power to expect at a period from noise and patches of geometric lengths, whose covariance
/// falls exponentially. That curve is fitted to the signal's own at short lags.
double aperiodic_power(const SpelledOut& signal, std::span<const std::int32_t> positions,
                       Index period) {
  constexpr Index kLags = 2 * kLagsAtOnce;
  const std::vector<double> sums = lagged_products(signal.values, positions, kLags);
  const std::vector<double> pairs = lagged_products(signal.known, positions, kLags);
  const Index fitted_lags = std::min(period / 2, kLags);
  const double density = std::reduce(pairs.begin() + 1, pairs.begin() + fitted_lags) / pairs[0] /
                         static_cast<double>(fitted_lags - 1);
  const std::complex<double> turn =
      std::polar(1.0, 2 * std::numbers::pi / static_cast<double>(period));

  double best_fit = 0;
  double from_patches = 0;
  for (const double reach : {4, 6, 9, 13, 18, 25, 35, 50, 70, 100, 150, 300}) {
    const double decay = std::exp(-1 / reach);
    double along = 0;
    double norm = 0;
    double curve = decay;
    for (Index lag = 1; lag < fitted_lags; ++lag, curve *= decay) {
      along += sums[lag] * curve;
      norm += pairs[lag] * curve * curve;
    }
    if (along <= 0 || along * along / norm <= best_fit) continue;
    best_fit = along * along / norm;
    from_patches = 2 * density * along / norm * (decay * turn / (1.0 - decay * turn)).real();
  }
  return sums[0] / pairs[0] + std::max(from_patches, 0.0);
}

}  // namespace

Autocorrelation autocorrelation(const Signal& signal, Index lags, Normalisation normalisation) {
  Autocorrelation result{std::vector<float>(lags, NAN), std::vector<std::int32_t>(lags)};
  if (is_constant(signal)) return result;
  const Index padded_lags = round_up(lags, kLagsAtOnce);
  const SpelledOut centred(signal, detrended(signal, 0), padded_lags);
  const std::vector<double> sums = lagged_products(centred.values, signal.positions, padded_lags);
  const std::vector<double> pairs = lagged_products(centred.known, signal.positions, padded_lags);
  for (Index lag = 0; lag < lags; ++lag) {
    if (pairs[lag] == 0) continue;
    const double scale = normalisation == Normalisation::Mean ? pairs[0] / pairs[lag] : 1;
    result.values[lag] = static_cast<float>(scale * sums[lag] / sums[0]);
    result.pairs[lag] = static_cast<std::int32_t>(pairs[lag]);
  }
  return result;
}

PeriodSearch::PeriodSearch(Range periods) {
  for (Index period = periods.begin - 1; period <= periods.end; ++period) {
    std::vector<Phase>& phases = phases_.emplace_back();
    for (Index i = 0; i < period; ++i) {
      const float angle =
          2 * std::numbers::pi_v<float> * static_cast<float>(i) / static_cast<float>(period);
      phases.push_back(
          {std::cos(angle), std::sin(angle), std::cos(2 * angle), std::sin(2 * angle)});
    }
  }
}

double PeriodSearch::power(std::span<const Phase> phases, std::span<const float> values,
                           std::span<const float> known, double count) {
  Phase sum{};
  for (std::size_t i = 0; i < phases.size(); ++i) {
    sum.cos += values[i] * phases[i].cos;
    sum.sin += values[i] * phases[i].sin;
    sum.cos2 += known[i] * phases[i].cos2;
    sum.sin2 += known[i] * phases[i].sin2;
  }
  // The variance that a least-squares sinusoid explains, which is what Lomb's time shift gives.
  const double cos_cos = count + sum.cos2;
  const double sin_sin = count - sum.cos2;
  const double cos_sin = sum.sin2;
  return (sin_sin * sum.cos * sum.cos + cos_cos * sum.sin * sum.sin -
          2 * cos_sin * sum.cos * sum.sin) /
         (cos_cos * sin_sin - cos_sin * cos_sin);
}

Period PeriodSearch::strongest(const Signal& signal) const {
  constexpr std::size_t kLeastValues = 40;
  if (signal.values.size() < kLeastValues || is_constant(signal) ||
      signal.positions.back() - signal.positions.front() < std::ssize(phases_.front()))
    return {};
  const std::vector<double> residuals = detrended(signal, 2);
  const SpelledOut rest(signal, residuals, std::max(std::ssize(phases_.back()), 2 * kLagsAtOnce));
  std::vector<double> powers;
  std::vector<float> values;
  std::vector<float> known;
  for (const std::vector<Phase>& phases : phases_) {
    values.resize(phases.size());
    known.resize(phases.size());
    fold(rest.values, values);
    fold(rest.known, known);
    powers.push_back(power(phases, values, known, static_cast<double>(signal.values.size())));
  }

  std::size_t best = 0;
  for (std::size_t i = 1; i + 1 < powers.size(); ++i) {
    const bool is_peak = powers[i] > powers[i - 1] && powers[i] >= powers[i + 1];
    if (is_peak && (best == 0 || powers[i] > powers[best])) best = i;
  }
  if (best == 0) return {};

  // Without a period, the power at each independent frequency is exponentially distributed.
  const double band = 1 / static_cast<double>(phases_.front().size()) -
                      1 / static_cast<double>(phases_.back().size());
  const double frequencies = 1 + band * (signal.positions.back() - signal.positions.front());
  // Patches give less power to shorter periods. One bar for all keeps those from being favoured.
  const Index middle = std::ssize(phases_[phases_.size() / 2]);
  const double expected = aperiodic_power(rest, signal.positions, middle);
  return {std::ssize(phases_[best]),
          std::min(frequencies * std::exp(-powers[best] / expected), 1.0)};
}

}  // namespace adata::numeric
