#include "numeric/lengths/contexts.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

namespace adata::numeric {
namespace {

constexpr std::string_view kBases = "ACGT";

/// Where the bases of a context's number lie, from its highest digit down. So contexts that share
/// their middle base are consecutive, and so are those that share their middle three.
constexpr std::array kPlaces{0, -1, 1, -2, 2};
constexpr int kSameMiddle = 256;
constexpr int kSameThree = 16;

double possible(double rate) { return std::clamp(rate, kLeastRate, kMostRate); }

/// The calls of some consecutive contexts.
struct Pooled {
  double calls = 0;
  /// The shares modified: as the rates so far have it, and as the calls do.
  double expected = 0;
  double observed = 0;
};

std::vector<Pooled> pooled(const ContextRates& rates, const ContextCounts& counts,
                           const ContextRates& present, int size) {
  std::vector<Pooled> groups(kContexts / size);
  for (int i = 0; i < kContexts; ++i) groups[i / size].calls += counts.calls[i];
  for (int i = 0; i < kContexts; ++i) {
    Pooled& group = groups[i / size];
    if (group.calls < 1e-6) continue;
    group.expected += counts.calls[i] * rates[i] / group.calls;
    group.observed += (counts.calls[i] * present[i] + counts.excess[i]) / group.calls;
  }
  return groups;
}

/// How many calls the rates so far are worth: many, if the groups stray from them no further than
/// chance explains.
double worth_of_expected(const std::vector<Pooled>& groups) {
  constexpr double kMostWorth = 1000;
  double calls = 0;
  double excess = 0;
  for (const Pooled& group : groups) {
    if (group.calls < 1) continue;
    calls += group.calls;
    excess += group.calls * std::pow(group.observed - group.expected, 2) /
                  (group.expected * (1 - group.expected)) -
              1;
  }
  return excess * kMostWorth > calls ? calls / excess : kMostWorth;
}

/// Gives each group the dose at which it fits its calls, and `prior_calls` that are as expected.
void fit_doses(ContextRates& rates, const std::vector<Pooled>& groups, double prior_calls) {
  for (std::size_t i = 0; i < rates.size(); ++i) {
    const auto& [calls, expected, observed] = groups[i * groups.size() / kContexts];
    if (calls < 1e-6) continue;
    const double fitted =
        possible((calls * observed + prior_calls * expected) / (calls + prior_calls));
    rates[i] =
        possible(-std::expm1(std::log1p(-rates[i]) * std::log1p(-fitted) / std::log1p(-expected)));
  }
}

}  // namespace

std::uint16_t context_at(std::string_view sequence, std::size_t at) {
  // For each strand, a letter's digit.
  static constexpr auto kDigits = [] {
    std::array<std::array<std::uint8_t, 256>, 2> digits{};
    for (std::uint8_t base = 0; base < 4; ++base) {
      digits[0][kBases[base]] = base;
      digits[1][kBases[base]] = 3 - base;
    }
    return digits;
  }();
  const std::size_t bottom = kDigits[0][static_cast<unsigned char>(sequence[at])] / 2;
  std::size_t context = 0;
  for (const int place : kPlaces) {
    const std::size_t there = at + place * (1 - 2 * bottom);
    const char base = there < sequence.size() ? sequence[there] : 'N';
    context = 4 * context + kDigits[bottom][static_cast<unsigned char>(base)];
  }
  return static_cast<std::uint16_t>(context);
}

std::string context_name(int context) {
  std::string name(kPlaces.size(), 'N');
  for (auto place = kPlaces.rbegin(); place != kPlaces.rend(); ++place, context /= 4)
    name[*place + 2] = kBases[context % 4];
  return name;
}

ContextCounts& ContextCounts::operator+=(const ContextCounts& other) {
  for (int i = 0; i < kContexts; ++i) {
    calls[i] += other.calls[i];
    modified[i] += other.modified[i];
    excess[i] += other.excess[i];
  }
  return *this;
}

ContextRates estimate_rates(const ContextCounts& counts, const ContextRates& present,
                            const ContextRates& prior, std::optional<double> prior_calls) {
  ContextRates rates = prior;
  // A dose moves high rates less than low ones, so one pass falls short.
  for (int pass = 0; pass < 3; ++pass)
    fit_doses(rates, pooled(rates, counts, present, kSameMiddle), 1);
  if (!prior_calls) return rates;
  for (const int size : {kSameThree, 1}) {
    const std::vector<Pooled> groups = pooled(rates, counts, present, size);
    fit_doses(rates, groups,
              size == 1 ? std::max(*prior_calls, worth_of_expected(groups)) : *prior_calls);
  }
  return rates;
}

}  // namespace adata::numeric
