#include "numeric/lengths/chain.hpp"

#include <algorithm>
#include <cmath>
#include <memory>

// Highway compiles the kernel once per instruction set and picks one at run time.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "numeric/lengths/chain.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

// A chain in equilibrium looks the same in either direction, so one filter serves for both. The
// chance of a border between two steps is then the product of the runs that end there from the left
// and from the right, and adding up the borders gives each step's state.
HWY_BEFORE_NAMESPACE();
namespace adata::numeric::chain::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

using Floats = hn::CappedTag<float, kLanes>;
using Vector = hn::Vec<Floats>;

HWY_INLINE Vector get(const Lanes& numbers, std::size_t lane) {
  return hn::Load(Floats(), &numbers[lane]);
}

HWY_INLINE void put(Vector values, Lanes& numbers, std::size_t lane) {
  hn::Store(values, Floats(), &numbers[lane]);
}

HWY_INLINE void scale(Lanes& numbers, const Lanes& factors, std::size_t lane) {
  put(hn::Mul(get(numbers, lane), get(factors, lane)), numbers, lane);
}

/// The likelihoods of one step's calls, over that if all its bases are protected.
struct StepEvidence {
  /// If the bases before each one are accessible, and the rest protected.
  Bases if_closing_at;
  /// If all are accessible.
  Lanes if_accessible;
  /// What it is worth that a run of each state begins somewhere in the step, and not before it.
  ByState<Lanes> beginning;

  HWY_INLINE void weigh(const Bases& ratios, std::size_t lane) {
    const Vector one = hn::Set(Floats(), 1);
    Vector product = one;
    Vector closing = hn::Zero(Floats());
    Vector opening = closing;
    for (Index base = 0; base < kStepBases; ++base) {
      put(product, if_closing_at[base], lane);
      closing = hn::Add(closing, product);
      opening = hn::Add(opening, hn::Div(one, product));
      product = hn::Mul(product, get(ratios[base], lane));
    }
    put(product, if_accessible, lane);
    const Vector share = hn::Set(Floats(), 1.0F / kStepBases);
    put(hn::Mul(opening, share), beginning[kAccessible], lane);
    put(hn::Mul(closing, share), beginning[kProtected], lane);
  }

  /// Each base's chance of being accessible, from that before the step and those of a change in it.
  HWY_INLINE void spread(std::size_t lane, Vector accessible, Vector opens, Vector closes,
                         Bases& posterior) const {
    const Vector share = hn::Set(Floats(), 1.0F / kStepBases);
    opens = hn::Div(hn::Mul(opens, share), get(beginning[kAccessible], lane));
    closes = hn::Div(hn::Mul(closes, share), get(beginning[kProtected], lane));
    for (Index base = 0; base < kStepBases; ++base) {
      const Vector weight = get(if_closing_at[base], lane);
      accessible = hn::NegMulAdd(closes, weight, hn::Add(accessible, hn::Div(opens, weight)));
      put(hn::Min(hn::Max(accessible, hn::Zero(Floats())), hn::Set(Floats(), 1)), posterior[base],
          lane);
    }
  }
};

/// The runs of one state that are under way. A *weight* is the chance that a run began at some step
/// and gave the calls since, on a scale that changes with each step.
struct Runs {
  /// By length, less one. The chance of lasting so long is not part of the weight.
  std::array<Lanes, kLongestRun> weights;
  /// Of the longer ones together, with that chance.
  Lanes long_weight;
  /// Of those that end with the latest step.
  Lanes ending;

  std::array<Lanes, kLongestRun> chances;
  Lanes long_chance;
  Lanes leave;

  void set_lengths(std::size_t lane, const RunLengths& lengths) {
    for (int i = 0; i < kLongestRun; ++i) chances[i][lane] = static_cast<float>(lengths.chances[i]);
    long_chance[lane] = static_cast<float>(lengths.survival().back());
    leave[lane] = static_cast<float>(lengths.leave);
  }

  /// Before a read, a run begins at each step with the same chance, which is the scale's unit.
  void reset(std::size_t lane) {
    for (Lanes& weight : weights) weight[lane] = 1;
    long_weight[lane] = long_chance[lane] / leave[lane];
    ending[lane] = 1;
  }

  /// Of all runs that cover the latest step.
  double total_weight(std::size_t lane, const RunLengths& lengths) const {
    const auto survival = lengths.survival();
    double total = long_weight[lane];
    for (int i = 0; i < kLongestRun; ++i) total += weights[i][lane] * survival[i];
    return total;
  }

  HWY_INLINE void step(std::size_t lane, Vector beginning, Vector likelihood) {
    // Added to every weight, since numbers near zero are very slow on some processors.
    const Vector least = hn::Set(Floats(), 1e-30F);
    const Vector staying =
        hn::NegMulAdd(get(long_weight, lane), get(leave, lane), get(long_weight, lane));
    const Vector longer = hn::MulAdd(
        hn::MulAdd(get(weights.back(), lane), get(long_chance, lane), staying), likelihood, least);
    put(longer, long_weight, lane);
    const auto grow = [&](Vector weight, int length, Vector sum) HWY_ATTR {
      weight = hn::MulAdd(weight, likelihood, least);
      put(weight, weights[length], lane);
      return hn::MulAdd(weight, get(chances[length], lane), sum);
    };
    // Four sums, so that no addition waits for the one before.
    Vector a = hn::Mul(longer, get(leave, lane));
    Vector b = hn::Zero(Floats());
    Vector c = b;
    Vector d = b;
    for (int i = kLongestRun - 4; i >= 0; i -= 4) {
      a = grow(get(weights[i + 2], lane), i + 3, a);
      b = grow(get(weights[i + 1], lane), i + 2, b);
      c = grow(get(weights[i], lane), i + 1, c);
      d = grow(i > 0 ? get(weights[i - 1], lane) : beginning, i, d);
    }
    put(hn::Add(hn::Add(a, b), hn::Add(c, d)), ending, lane);
  }

  /// The part of `ending` from runs of up to so many steps.
  HWY_INLINE Vector ending_within(std::size_t lane, Index steps) const {
    Vector sum = hn::Zero(Floats());
    for (Index i = 0; i < steps; ++i)
      sum = hn::MulAdd(get(weights[i], lane), get(chances[i], lane), sum);
    return sum;
  }
};

/// Expected numbers of the runs of one state, as the forward filter meets their ends.
struct Tally {
  /// Still without the chance of each length.
  std::array<Lanes, kLongestRun> ended;
  Lanes long_ended;
  Lanes long_steps;
  /// The weight of the long runs, times the steps that each has been long for.
  Lanes long_age;
  /// The weight of those that began within the read, and how many of those ended.
  Lanes begun_weight;
  Lanes begun_ended;

  /// Before `runs` takes the same step.
  HWY_INLINE void age(std::size_t lane, const Runs& runs, Index step, Vector likelihood) {
    const Vector least = hn::Set(Floats(), 1e-30F);
    const Vector stay = hn::Sub(hn::Set(Floats(), 1), get(runs.leave, lane));
    const Vector aged = hn::Add(get(long_age, lane), get(runs.long_weight, lane));
    put(hn::MulAdd(hn::Mul(aged, stay), likelihood, least), long_age, lane);
    if (step < kLongestRun) return;
    const Vector begun = hn::MulAdd(get(runs.weights.back(), lane), get(runs.long_chance, lane),
                                    hn::Mul(get(begun_weight, lane), stay));
    put(hn::MulAdd(begun, likelihood, least), begun_weight, lane);
  }

  /// `worth` turns the weight of a run that ends just before `step` into its posterior.
  HWY_INLINE void add_ends(std::size_t lane, const Runs& runs, Index step, Vector worth) {
    const auto add = [&](Vector weight, Vector factor, Lanes& sum)
                         HWY_ATTR { put(hn::MulAdd(weight, factor, get(sum, lane)), sum, lane); };
    for (Index i = std::min<Index>(step, kLongestRun) - 1; i >= 0; --i)
      add(get(runs.weights[i], lane), worth, ended[i]);
    const Vector leaving = hn::Mul(worth, get(runs.leave, lane));
    add(get(runs.long_weight, lane), leaving, long_ended);
    add(hn::Add(get(long_age, lane), get(runs.long_weight, lane)), leaving, long_steps);
    add(get(begun_weight, lane), leaving, begun_ended);
  }

  /// At the read's last step, where all runs of both states have the weight `total`.
  void close(std::size_t lane, const Runs& runs, Index steps, const RunLengths& lengths,
             double total, RunCounts& counts) const {
    const auto survival = lengths.survival();
    for (Index i = 0; i < std::min<Index>(steps, kLongestRun); ++i) {
      counts.ended[i] += ended[i][lane] * lengths.chances[i];
      counts.cut[i] += runs.weights[i][lane] * survival[i] / total;
    }
    counts.long_runs += begun_ended[lane] + begun_weight[lane] / total;
    counts.long_ended += long_ended[lane];
    counts.long_steps += long_steps[lane] + long_age[lane] / total;
  }
};

class Smoother {
 public:
  Smoother(std::span<const Lane> lanes, std::span<const Bases> ratios)
      : lanes_(lanes), ratios_(ratios), from_right_(ratios.size()) {
    for (std::size_t lane = 0; lane < kLanes; ++lane) {
      for (const int state : {kAccessible, kProtected})
        runs_[state].set_lengths(lane, lengths(std::min(lane, lanes.size() - 1), state));
      reset(lane);
    }
  }

  /// Leaves in `from_right_` the runs that begin in each step, and in `posteriors` the short ones.
  void backward(std::span<Posterior> posteriors, bool counting) {
    std::size_t begun = 0;
    for (Index t = std::ssize(ratios_) - 1; t >= 0; --t) {
      for (; begun < lanes_.size() && lanes_[begun].steps > t; ++begun) reset(begun);
      for (std::size_t lane = 0; lane < kLanes; lane += hn::Lanes(Floats())) {
        evidence_.weigh(ratios_[t], lane);
        step<false>(t, lane, get(evidence_.if_accessible, lane));
        for (const int state : {kAccessible, kProtected}) {
          scale(runs_[state].ending, evidence_.beginning[state], lane);
          put(get(runs_[state].ending, lane), from_right_[t][state], lane);
        }
        if (counting) continue;
        put(runs_[kProtected].ending_within(lane, kShortRun), posteriors[t].in_short_run, lane);
        scale(posteriors[t].in_short_run, evidence_.beginning[kProtected], lane);
      }
    }
    // The step before the reads has no calls.
    for (std::size_t lane = 0; lane < kLanes; lane += hn::Lanes(Floats()))
      step<false>(-1, lane, hn::Set(Floats(), 1));
    for (std::size_t lane = 0; lane < lanes_.size(); ++lane) {
      const double total = total_weight(lane);
      const double open = runs_[kAccessible].total_weight(lane, lengths(lane, kAccessible));
      accessible_[lane] = static_cast<float>(open / total);
      to_posterior_[lane] = static_cast<float>(1 / total);
    }
  }

  template <bool kCounting>
  void forward(std::span<Posterior> posteriors, Counts* counts) {
    for (std::size_t lane = 0; lane < kLanes; ++lane) reset(lane);
    std::size_t running = lanes_.size();
    for (Index t = 0; t < std::ssize(ratios_); ++t) {
      for (std::size_t lane = 0; lane < kLanes; lane += hn::Lanes(Floats())) {
        evidence_.weigh(ratios_[t], lane);
        weigh_border<kCounting>(t, lane, posteriors[t]);
        scale(runs_[kAccessible].ending, evidence_.beginning[kProtected], lane);
        scale(runs_[kProtected].ending, evidence_.beginning[kAccessible], lane);
        step<kCounting>(t, lane, get(evidence_.if_accessible, lane));
        scale(to_posterior_, scale_, lane);
      }
      if constexpr (kCounting) multiply_scales(t);
      for (; running > 0 && lanes_[running - 1].steps == t + 1; --running) {
        to_posterior_[running - 1] = 0;
        if constexpr (kCounting) close(running - 1, *counts);
      }
    }
  }

 private:
  const RunLengths& lengths(std::size_t lane, int state) const {
    return (*lanes_[lane].lengths)[state];
  }

  void reset(std::size_t lane) {
    for (Runs& runs : runs_) runs.reset(lane);
  }

  double total_weight(std::size_t lane) const {
    return runs_[kAccessible].total_weight(lane, lengths(lane, kAccessible)) +
           runs_[kProtected].total_weight(lane, lengths(lane, kProtected));
  }

  /// Divides all weights by that of the runs that have just ended, which it leaves in `scale_`.
  template <bool kCounting>
  HWY_INLINE void step(Index t, std::size_t lane, Vector ratio) {
    const Vector opening = get(runs_[kProtected].ending, lane);
    const Vector closing = get(runs_[kAccessible].ending, lane);
    put(hn::Add(opening, closing), scale_, lane);
    const Vector if_protected = hn::Div(hn::Set(Floats(), 1), get(scale_, lane));
    const Vector if_accessible = hn::Mul(ratio, if_protected);
    if constexpr (kCounting) {
      tallies_[kAccessible].age(lane, runs_[kAccessible], t, if_accessible);
      tallies_[kProtected].age(lane, runs_[kProtected], t, if_protected);
    }
    runs_[kAccessible].step(lane, opening, if_accessible);
    runs_[kProtected].step(lane, closing, if_protected);
  }

  /// Finds the chances that the state changes in step `t`, before the forward filter takes it.
  template <bool kCounting>
  HWY_INLINE void weigh_border(Index t, std::size_t lane, Posterior& posterior) {
    const Vector open_after = get(from_right_[t][kAccessible], lane);
    const Vector covered_after = get(from_right_[t][kProtected], lane);
    const Vector factor = hn::Div(get(to_posterior_, lane), hn::Add(open_after, covered_after));
    put(factor, to_posterior_, lane);
    const Vector opening_worth = hn::Mul(factor, open_after);
    const Vector closing_worth = hn::Mul(factor, covered_after);
    const Vector open_before = get(runs_[kAccessible].ending, lane);
    const Vector opens = hn::Mul(get(runs_[kProtected].ending, lane), opening_worth);
    const Vector closes = hn::Mul(open_before, closing_worth);
    evidence_.spread(lane, get(accessible_, lane), opens, closes, posterior.accessible);
    put(hn::Add(get(accessible_, lane), hn::Sub(opens, closes)), accessible_, lane);

    if constexpr (kCounting) {
      tallies_[kAccessible].add_ends(lane, runs_[kAccessible], t, closing_worth);
      tallies_[kProtected].add_ends(lane, runs_[kProtected], t, opening_worth);
    } else {
      const Vector begins =
          hn::Mul(hn::Mul(factor, get(posterior.in_short_run, lane)), open_before);
      const Vector ends = runs_[kProtected].ending_within(lane, std::min<Index>(t, kShortRun));
      put(hn::NegMulAdd(ends, opening_worth, hn::Add(get(in_short_run_, lane), begins)),
          in_short_run_, lane);
      put(get(in_short_run_, lane), posterior.in_short_run, lane);
    }
  }

  void multiply_scales(Index t) {
    for (std::size_t lane = 0; lane < kLanes; ++lane) scales_[lane] *= scale_[lane];
    // Before the product can overflow.
    for (std::size_t lane = 0; lane < kLanes && t % 8 == 7; ++lane) {
      int exponent = 0;
      scales_[lane] = std::frexp(scales_[lane], &exponent);
      exponents_[lane] += exponent;
    }
  }

  void close(std::size_t lane, Counts& counts) const {
    const double total = total_weight(lane);
    double cycle = 0;
    for (const int state : {kAccessible, kProtected}) {
      tallies_[state].close(lane, runs_[state], lanes_[lane].steps, lengths(lane, state), total,
                            counts.runs[state]);
      cycle += lengths(lane, state).mean_steps();
    }
    counts.log_likelihood +=
        std::log(total * scales_[lane] / cycle) + exponents_[lane] * std::log(2.0);
  }

  ByState<Runs> runs_{};
  ByState<Tally> tallies_{};
  StepEvidence evidence_{};
  Lanes scale_{};
  /// The posteriors of the forward filter's latest step.
  Lanes accessible_{};
  Lanes in_short_run_{};
  /// It brings the product of a weight from the left and one from the right to the scale of 1.
  Lanes to_posterior_{};
  /// The product of all scales so far, apart from a power of two.
  std::array<double, kLanes> scales_{1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1};
  std::array<int, kLanes> exponents_{};
  std::span<const Lane> lanes_;
  std::span<const Bases> ratios_;
  Buffer<ByState<Lanes>> from_right_;
};

void smooth_lanes(std::span<const Lane> lanes, std::span<const Bases> ratios,
                  std::span<Posterior> posteriors, Counts* counts) {
  const auto smoother = std::make_unique<Smoother>(lanes, ratios);
  smoother->backward(posteriors, counts != nullptr);
  counts != nullptr ? smoother->forward<true>(posteriors, counts)
                    : smoother->forward<false>(posteriors, counts);
}

}  // namespace adata::numeric::chain::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace adata::numeric::chain {

HWY_EXPORT(smooth_lanes);

void smooth(std::span<const Lane> lanes, std::span<const Bases> ratios,
            std::span<Posterior> posteriors, Counts* counts) {
  HWY_DYNAMIC_DISPATCH(smooth_lanes)(lanes, ratios, posteriors, counts);
}

}  // namespace adata::numeric::chain
#endif
