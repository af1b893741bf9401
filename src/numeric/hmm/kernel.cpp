#include "numeric/hmm/kernel.hpp"

#include <cmath>

#include "core/simd.hpp"

// Highway compiles the kernel once per instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "numeric/hmm/kernel.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace adata::numeric::lanes::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

using Reals = hn::CappedTag<double, kWidth>;
using Whole = hn::RebindToSigned<Reals>;
using Real = hn::Vec<Reals>;
using Codes = hn::Vec<Whole>;

HWY_INLINE Real load(const Numbers& numbers, std::size_t lane) {
  return hn::LoadU(Reals(), &numbers[lane]);
}

HWY_INLINE Codes codes_at(const Column& step, std::size_t lane) {
  const auto bytes = hn::LoadU(hn::Rebind<std::uint8_t, Reals>(), &step.codes[lane]);
  return hn::PromoteTo(Whole(), hn::PromoteTo(hn::Rebind<std::int32_t, Reals>(), bytes));
}

HWY_INLINE hn::Mask<Reals> has_bit(Codes codes, std::uint8_t bit) {
  return hn::RebindMask(Reals(), hn::TestBit(codes, hn::Set(Whole(), bit)));
}

HWY_INLINE hn::Mask<Reals> has_symbol(Codes codes, std::size_t symbol) {
  return hn::RebindMask(Reals(), hn::Eq(hn::And(codes, hn::Set(Whole(), kSymbolBits)),
                                        hn::Set(Whole(), static_cast<std::int64_t>(symbol) + 1)));
}

HWY_INLINE void add_where(hn::Mask<Reals> mask, Real amount, Numbers& sums, std::size_t lane) {
  hn::StoreU(hn::Add(load(sums, lane), hn::IfThenElseZero(mask, amount)), Reals(), &sums[lane]);
}

/// Leaves P(accessible) given the calls up to each step. kSymbols is 0 for any number of them.
template <bool kCounting, std::size_t kSymbols>
void filter(std::span<const Column> steps, const Models& models, Numbers* belief, Counts* counts) {
  // No likelihood is under 1e-9, so a product of this many cannot underflow.
  constexpr std::size_t kStepsPerLog = 32;
  const Reals tag;
  const Real one = hn::Set(tag, 1);
  const Models::Likelihood* const likelihoods = models.symbols.data();
  const std::size_t symbols = kSymbols != 0 ? kSymbols : models.symbols.size();
  Numbers product;
  product.fill(1);
  for (std::size_t t = 0; t < steps.size(); ++t) {
    const Real reach = hn::Set(tag, models.reach[steps[t].gap]);
    const Numbers& before = t == 0 ? models.start : belief[t - 1];
    for (std::size_t lane = 0; lane < kWidth; lane += hn::Lanes(tag)) {
      const Codes codes = codes_at(steps[t], lane);
      const Real stay = hn::NegMulAdd(reach, load(models.leave_accessible, lane), one);
      const Real enter = hn::Mul(reach, load(models.leave_protected, lane));
      const Real prior =
          hn::IfThenElse(has_bit(codes, kFirst), load(models.start, lane),
                         hn::MulAdd(load(before, lane), hn::Sub(stay, enter), enter));
      Real if_open = one;
      Real if_covered = one;
      for (std::size_t symbol = 0; symbol < symbols; ++symbol) {
        const auto seen = has_symbol(codes, symbol);
        if_open = hn::IfThenElse(seen, load(likelihoods[symbol].accessible, lane), if_open);
        if_covered = hn::IfThenElse(seen, load(likelihoods[symbol].covered, lane), if_covered);
      }
      const Real open = hn::Mul(prior, if_open);
      const Real total = hn::MulAdd(hn::Sub(one, prior), if_covered, open);
      hn::StoreU(hn::Div(open, total), tag, &belief[t][lane]);
      if constexpr (kCounting) hn::StoreU(hn::Mul(load(product, lane), total), tag, &product[lane]);
    }
    if (kCounting && ((t + 1) % kStepsPerLog == 0 || t + 1 == steps.size())) {
      for (std::size_t lane = 0; lane < kWidth; ++lane)
        counts->log_likelihood[lane] += std::log(product[lane]);
      product.fill(1);
    }
  }
}

/// Goes back, turning each belief into the posterior. Given the state at one step, that at the step
/// before depends on its belief alone, so this needs neither the calls nor any scaling.
template <bool kCounting, std::size_t kSymbols>
void look_back(std::span<const Column> steps, const Models& models, Numbers* belief,
               Counts* counts) {
  const Reals tag;
  const Real one = hn::Set(tag, 1);
  const std::size_t symbols = kSymbols != 0 ? kSymbols : models.symbols.size();
  Numbers* const accessible = kCounting ? counts->accessible.data() : nullptr;
  Numbers before_all = models.start;
  for (std::size_t t = steps.size(); t-- > 0;) {
    const Real reach = hn::Set(tag, models.reach[steps[t].gap]);
    Numbers* const crossings = kCounting ? counts->crossings[steps[t].gap].data() : nullptr;
    Numbers& before = t == 0 ? before_all : belief[t - 1];
    for (std::size_t lane = 0; lane < kWidth; lane += hn::Lanes(tag)) {
      const Real open = load(belief[t], lane);
      const Real covered = hn::Sub(one, open);
      const Real was_open = load(before, lane);
      const Real leaving = hn::Mul(was_open, hn::Mul(reach, load(models.leave_accessible, lane)));
      const Real staying = hn::Sub(was_open, leaving);
      const Real enter = hn::Mul(reach, load(models.leave_protected, lane));
      const Real prior_open = hn::MulAdd(hn::Sub(one, was_open), enter, staying);
      const Real prior_covered = hn::Sub(one, prior_open);
      const Real scale = hn::Div(one, hn::Mul(prior_open, prior_covered));
      const Real stayed = hn::Mul(open, hn::Mul(hn::Mul(staying, prior_covered), scale));
      const Real left = hn::Mul(covered, hn::Mul(hn::Mul(leaving, prior_open), scale));
      hn::StoreU(hn::Add(stayed, left), tag, &before[lane]);
      if constexpr (kCounting) {
        const Codes codes = codes_at(steps[t], lane);
        const auto linked = has_bit(codes, kLinked);
        add_where(linked, stayed, crossings[0], lane);
        add_where(linked, left, crossings[1], lane);
        add_where(linked, hn::Sub(covered, left), crossings[2], lane);
        add_where(linked, hn::Sub(open, stayed), crossings[3], lane);
        add_where(has_bit(codes, kFirst), open, counts->start_accessible, lane);
        for (std::size_t symbol = 0; symbol < symbols; ++symbol)
          add_where(has_symbol(codes, symbol), open, accessible[symbol], lane);
      }
    }
  }
}

template <bool kCounting, std::size_t kSymbols>
void both_ways(std::span<const Column> steps, const Models& models, Numbers* belief,
               Counts* counts) {
  filter<kCounting, kSymbols>(steps, models, belief, counts);
  look_back<kCounting, kSymbols>(steps, models, belief, counts);
}

void smooth_steps(std::span<const Column> steps, const Models& models, Numbers* belief,
                  Counts* counts) {
  if (counts == nullptr) {
    both_ways<false, 0>(steps, models, belief, counts);
  } else if (models.symbols.size() == 2) {
    both_ways<true, 2>(steps, models, belief, counts);
  } else {
    both_ways<true, 0>(steps, models, belief, counts);
  }
}

}  // namespace adata::numeric::lanes::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace adata::numeric::lanes {

void Models::set(std::size_t lane, const HmmModel& model) {
  start[lane] = model.start_accessible;
  leave_accessible[lane] = model.leave_accessible;
  leave_protected[lane] = model.leave_protected;
  symbols.resize(2 * model.emissions.size());
  for (std::size_t symbol = 0; symbol < symbols.size(); ++symbol) {
    const HmmModel::Emission likelihood = model.likelihood(static_cast<int>(symbol));
    symbols[symbol].accessible[lane] = likelihood.accessible;
    symbols[symbol].covered[lane] = likelihood.covered;
  }
}

void smooth(std::span<const Column> steps, const Models& models, Buffer<Numbers>& posterior,
            Counts* counts) {
  posterior.clear();
  posterior.resize(steps.size());
  ADATA_DISPATCH(smooth_steps)(steps, models, posterior.data(), counts);
}

}  // namespace adata::numeric::lanes
#endif
