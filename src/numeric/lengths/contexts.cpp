#include "numeric/lengths/contexts.hpp"

#include <algorithm>
#include <cmath>

namespace adata::numeric {
namespace {

constexpr std::string_view kBases = "ACGT";

/// Where the bases of a context's number lie, from its highest digit down. So contexts that share
/// their middle base are consecutive, and so are those that share their middle three.
constexpr std::array kPlaces{0, -1, 1, -2, 2};
constexpr int kSameMiddle = 256;
constexpr int kSameThree = 16;

double possible(double rate) { return std::clamp(rate, kLeastRate, kMostRate); }

/// Gives each `size` consecutive contexts the dose at which they fit their calls.
void fit_doses(ContextRates& rates, const ContextCounts& counts, const ContextRates& present,
               int size, double prior_calls) {
  for (int first = 0; first < kContexts; first += size) {
    double calls = 0;
    double expected = 0;
    double modified = 0;
    for (int i = first; i < first + size; ++i) {
      calls += counts.calls[i];
      expected += counts.calls[i] * rates[i];
      modified += counts.calls[i] * present[i] + counts.excess[i];
    }
    if (calls < 1e-6) continue;
    const double before = expected / calls;
    const double after = possible((modified + prior_calls * before) / (calls + prior_calls));
    const double dose = std::log1p(-after) / std::log1p(-before);
    for (int i = first; i < first + size; ++i)
      rates[i] = possible(-std::expm1(std::log1p(-rates[i]) * dose));
  }
}

}  // namespace

std::uint16_t context_at(std::string_view sequence, std::size_t at) {
  const bool is_bottom = sequence[at] == 'T' || sequence[at] == 'G';
  std::size_t context = 0;
  for (const int place : kPlaces) {
    const std::size_t there = at + (is_bottom ? -place : place);
    const std::size_t base = there < sequence.size() ? kBases.find(sequence[there]) : kBases.npos;
    context = 4 * context + (base == kBases.npos ? 0 : is_bottom ? 3 - base : base);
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
  for (int pass = 0; pass < 3; ++pass) fit_doses(rates, counts, present, kSameMiddle, 1);
  if (!prior_calls) return rates;
  fit_doses(rates, counts, present, kSameThree, *prior_calls);
  fit_doses(rates, counts, present, 1, *prior_calls);
  return rates;
}

}  // namespace adata::numeric
