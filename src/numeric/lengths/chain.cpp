#include "numeric/lengths/chain.hpp"

#include <algorithm>
#include <cmath>
#include <memory>

#include "core/simd.hpp"

// Highway compiles the kernel once per instruction set.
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

HWY_INLINE void add(Vector values, Lanes& sums, std::size_t lane) {
  put(hn::Add(get(sums, lane), values), sums, lane);
}

/// The likelihoods of one step's calls for one accessible kind, over that if all are protected.
struct StepEvidence {
  /// If the bases before each one are accessible, and the rest protected.
  Bases if_closing_at;
  Lanes if_accessible;
  /// What it is worth that a run of the kind begins, or ends, somewhere in the step and not before
  /// it.
  Lanes opening;
  Lanes closing;

  HWY_INLINE void weigh(const Bases& ratios, std::size_t lane) {
    const Vector one = hn::Set(Floats(), 1);
    Vector product = one;
    Vector closings = hn::Zero(Floats());
    Vector openings = closings;
    for (Index base = 0; base < kStepBases; ++base) {
      put(product, if_closing_at[base], lane);
      closings = hn::Add(closings, product);
      openings = hn::Add(openings, hn::Div(one, product));
      product = hn::Mul(product, get(ratios[base], lane));
    }
    put(product, if_accessible, lane);
    const Vector share = hn::Set(Floats(), 1.0F / kStepBases);
    put(hn::Mul(openings, share), opening, lane);
    put(hn::Mul(closings, share), closing, lane);
  }

  /// Each base's chance of the kind, from that before the step and those of a border in it.
  HWY_INLINE void spread(std::size_t lane, Vector chance, Vector opens, Vector closes,
                         Bases& posterior) const {
    const Vector share = hn::Set(Floats(), 1.0F / kStepBases);
    opens = hn::Div(hn::Mul(opens, share), get(opening, lane));
    closes = hn::Div(hn::Mul(closes, share), get(closing, lane));
    for (Index base = 0; base < kStepBases; ++base) {
      const Vector weight = get(if_closing_at[base], lane);
      chance = hn::NegMulAdd(closes, weight, hn::Add(chance, hn::Div(opens, weight)));
      put(hn::Max(chance, hn::Zero(Floats())), posterior[base], lane);
    }
  }
};

/// The runs of one kind that are under way. A *weight* is the chance that a run began at some step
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
  Lanes share;
  /// The lengths that are in use, a multiple of four.
  int longest;

  void set_model(std::size_t lane, const RunModel& model, RunKind kind) {
    const RunLengths& lengths = model.lengths[kind];
    longest = kind == kShortProtected ? kLongestShort : kLongestRun;
    for (int i = 0; i < longest; ++i) chances[i][lane] = static_cast<float>(lengths.chances[i]);
    long_chance[lane] = kind == kShortProtected ? 0 : static_cast<float>(lengths.survival().back());
    leave[lane] = static_cast<float>(lengths.leave);
    share[lane] = static_cast<float>(model.share(kind));
  }

  /// Before a read, a cycle begins at each step with the same chance, which is the scale's unit.
  void reset(std::size_t lane) {
    for (Lanes& weight : weights) weight[lane] = share[lane];
    long_weight[lane] = share[lane] * long_chance[lane] / leave[lane];
    ending[lane] = share[lane];
  }

  /// Of all runs that cover the latest step.
  double total_weight(std::size_t lane, const RunLengths& lengths) const {
    const auto survival = lengths.survival();
    double total = long_weight[lane];
    for (int i = 0; i < longest; ++i) total += weights[i][lane] * survival[i];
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
    for (int i = longest - 4; i >= 0; i -= 4) {
      a = grow(get(weights[i + 2], lane), i + 3, a);
      b = grow(get(weights[i + 1], lane), i + 2, b);
      c = grow(get(weights[i], lane), i + 1, c);
      d = grow(i > 0 ? get(weights[i - 1], lane) : beginning, i, d);
    }
    put(hn::Add(hn::Add(a, b), hn::Add(c, d)), ending, lane);
  }
};

/// Expected numbers of the runs of one kind, as the forward filter meets their ends.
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
    for (Index i = std::min<Index>(step, runs.longest) - 1; i >= 0; --i)
      add(hn::Mul(get(runs.weights[i], lane), worth), ended[i], lane);
    const Vector leaving = hn::Mul(worth, get(runs.leave, lane));
    add(hn::Mul(get(runs.long_weight, lane), leaving), long_ended, lane);
    add(hn::Mul(hn::Add(get(long_age, lane), get(runs.long_weight, lane)), leaving), long_steps,
        lane);
    add(hn::Mul(get(begun_weight, lane), leaving), begun_ended, lane);
  }

  /// At the read's last step, where the runs of all kinds have the weight `total`.
  void close(std::size_t lane, const Runs& runs, Index steps, const RunLengths& lengths,
             double total, double weight, RunCounts& counts) const {
    const auto survival = lengths.survival();
    for (Index i = 0; i < std::min<Index>(steps, runs.longest); ++i) {
      counts.ended[i] += weight * ended[i][lane] * lengths.chances[i];
      counts.cut[i] += weight * runs.weights[i][lane] * survival[i] / total;
    }
    counts.long_runs += weight * (begun_ended[lane] + begun_weight[lane] / total);
    counts.long_ended += weight * long_ended[lane];
    counts.long_steps += weight * (long_steps[lane] + long_age[lane] / total);
  }
};

class Smoother {
 public:
  Smoother(std::span<const Lane> lanes, std::span<const AccessibleBases> ratios)
      : lanes_(lanes), ratios_(ratios), from_right_(ratios.size()) {
    for (std::size_t lane = 0; lane < kLanes; ++lane) {
      const RunModel& model = *lanes[std::min(lane, lanes.size() - 1)].model;
      for (const RunKind kind : kRunKinds) runs_[kind].set_model(lane, model, kind);
      for_each_border([&](RunKind open, RunKind covered) {
        affinities_[open][covered][lane] =
            static_cast<float>(model.borders[open][covered - kLongProtected] /
                               (model.share(open) * model.share(covered)));
      });
    }
    scales_.fill(1);
  }

  /// Leaves in `from_right_` the weights of the runs that begin in each step.
  void backward() {
    for (std::size_t lane = 0; lane < kLanes; ++lane) reset(lane);
    std::size_t begun = 0;
    for (Index t = std::ssize(ratios_) - 1; t >= 0; --t) {
      for (; begun < lanes_.size() && lanes_[begun].steps > t; ++begun) reset(begun);
      for (std::size_t lane = 0; lane < kLanes; lane += hn::Lanes(Floats())) {
        weigh(t, lane);
        step<false>(t, lane);
        for (const RunKind kind : kRunKinds)
          put(get(runs_[kind].ending, lane), from_right_[t][kind], lane);
        // From this side, the next border lies in the step just taken, and opening and closing
        // swap.
        cross(lane, &StepEvidence::closing, &StepEvidence::opening);
      }
    }
    // The step before the reads has no calls.
    for (StepEvidence& evidence : evidence_) evidence.if_accessible.fill(1);
    for (std::size_t lane = 0; lane < kLanes; lane += hn::Lanes(Floats())) step<false>(-1, lane);
    for (std::size_t lane = 0; lane < lanes_.size(); ++lane) {
      const double total = total_weight(lane);
      for (const RunKind kind : kRunKinds)
        chances_[kind][lane] = static_cast<float>(weight_of(kind, lane) / total);
      to_posterior_[lane] = static_cast<float>(1 / total);
    }
  }

  template <bool kCounting>
  void forward(std::span<Posterior> posteriors, Counts* counts) {
    for (std::size_t lane = 0; lane < kLanes; ++lane) reset(lane);
    std::size_t running = lanes_.size();
    for (Index t = 0; t < std::ssize(ratios_); ++t) {
      for (std::size_t lane = 0; lane < kLanes; lane += hn::Lanes(Floats())) {
        weigh(t, lane);
        weigh_borders<kCounting>(t, lane, posteriors[t]);
        cross(lane, &StepEvidence::opening, &StepEvidence::closing);
        step<kCounting>(t, lane);
        put(hn::Mul(get(to_posterior_, lane), get(scale_, lane)), to_posterior_, lane);
      }
      if constexpr (kCounting) multiply_scales(t);
      for (; running > 0 && lanes_[running - 1].steps == t + 1; --running) {
        to_posterior_[running - 1] = 0;
        if constexpr (kCounting) close(running - 1, *counts);
      }
    }
  }

 private:
  template <class Visit>
  HWY_INLINE static void for_each_border(const Visit& visit) {
    for (const RunKind open : kAccessibleKinds) {
      for (const RunKind covered : kProtectedKinds) visit(open, covered);
    }
  }

  void reset(std::size_t lane) {
    for (const RunKind kind : kRunKinds) {
      runs_[kind].reset(lane);
      beginning_[kind][lane] = runs_[kind].share[lane];
    }
  }

  double weight_of(RunKind kind, std::size_t lane) const {
    return runs_[kind].total_weight(lane, lanes_[lane].model->lengths[kind]);
  }

  double total_weight(std::size_t lane) const {
    double total = 0;
    for (const RunKind kind : kRunKinds) total += weight_of(kind, lane);
    return total;
  }

  HWY_INLINE void weigh(Index t, std::size_t lane) {
    for (const RunKind kind : kAccessibleKinds) evidence_[kind].weigh(ratios_[t][kind], lane);
  }

  /// Turns the runs that end into those that begin.
  HWY_INLINE void cross(std::size_t lane, Lanes StepEvidence::*entering,
                        Lanes StepEvidence::*leaving) {
    for (Lanes& sum : beginning_) put(hn::Zero(Floats()), sum, lane);
    for_each_border([&](RunKind open, RunKind covered) HWY_ATTR {
      const auto pass = [&](RunKind from, RunKind to, const Lanes& worth) HWY_ATTR {
        const Vector chance =
            hn::Mul(get(affinities_[open][covered], lane), get(runs_[to].share, lane));
        add(hn::Mul(hn::Mul(get(runs_[from].ending, lane), get(worth, lane)), chance),
            beginning_[to], lane);
      };
      pass(covered, open, evidence_[open].*entering);
      pass(open, covered, evidence_[open].*leaving);
    });
  }

  /// Divides all weights by that of the runs that have just ended, which it leaves in `scale_`.
  template <bool kCounting>
  HWY_INLINE void step(Index t, std::size_t lane) {
    Vector scale = hn::Zero(Floats());
    for (const Runs& runs : runs_) scale = hn::Add(scale, get(runs.ending, lane));
    put(scale, scale_, lane);
    const Vector if_protected = hn::Div(hn::Set(Floats(), 1), scale);
    for (const RunKind kind : kRunKinds) {
      const Vector likelihood =
          kind < kLongProtected ? hn::Mul(get(evidence_[kind].if_accessible, lane), if_protected)
                                : if_protected;
      if constexpr (kCounting) tallies_[kind].age(lane, runs_[kind], t, likelihood);
      runs_[kind].step(lane, get(beginning_[kind], lane), likelihood);
    }
  }

  /// Finds the chance of each border in step `t`, before the forward filter takes it.
  template <bool kCounting>
  HWY_INLINE void weigh_borders(Index t, std::size_t lane, Posterior& posterior) {
    Vector right_scale = hn::Zero(Floats());
    for (const Lanes& weight : from_right_[t])
      right_scale = hn::Add(right_scale, get(weight, lane));
    const Vector factor = hn::Div(get(to_posterior_, lane), right_scale);
    put(factor, to_posterior_, lane);

    // For each kind: what the weight of a run that ends here is worth, and the chance that one
    // begins.
    ByKind<Lanes> worths;
    ByKind<Lanes> begins;
    for (const RunKind kind : kRunKinds) {
      put(hn::Zero(Floats()), worths[kind], lane);
      put(hn::Zero(Floats()), begins[kind], lane);
    }
    for_each_border([&](RunKind open, RunKind covered) HWY_ATTR {
      const auto pass = [&](RunKind left, RunKind right, const Lanes& in_step) HWY_ATTR {
        const Vector worth =
            hn::Mul(hn::Mul(hn::Mul(factor, get(from_right_[t][right], lane)), get(in_step, lane)),
                    get(affinities_[open][covered], lane));
        const Vector chance = hn::Mul(worth, get(runs_[left].ending, lane));
        add(worth, worths[left], lane);
        add(chance, begins[right], lane);
        if constexpr (kCounting) add(chance, borders_[open][covered], lane);
      };
      pass(covered, open, evidence_[open].opening);
      pass(open, covered, evidence_[open].closing);
    });

    for (const RunKind kind : kRunKinds) {
      const Vector ends = hn::Mul(get(worths[kind], lane), get(runs_[kind].ending, lane));
      if (kind < kLongProtected)
        evidence_[kind].spread(lane, get(chances_[kind], lane), get(begins[kind], lane), ends,
                               posterior.accessible[kind]);
      add(hn::Sub(get(begins[kind], lane), ends), chances_[kind], lane);
      if constexpr (kCounting)
        tallies_[kind].add_ends(lane, runs_[kind], t, get(worths[kind], lane));
    }
    put(get(chances_[kShortProtected], lane), posterior.short_protected, lane);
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
    const auto& [steps, model, weight] = lanes_[lane];
    const double total = total_weight(lane);
    for (const RunKind kind : kRunKinds)
      tallies_[kind].close(lane, runs_[kind], steps, model->lengths[kind], total, weight,
                           counts.runs[kind]);
    for_each_border([&](RunKind open, RunKind covered) {
      counts.borders[open][covered - kLongProtected] +=
          lanes_[lane].weight * borders_[open][covered][lane];
    });
    counts.log_likelihood += std::log(total * scales_[lane] / model->mean_cycle_steps()) +
                             exponents_[lane] * std::log(2.0);
  }

  ByKind<Runs> runs_{};
  ByKind<Tally> tallies_{};
  /// By accessible kind and protected kind: how much likelier than by chance the two meet, and how
  /// often they have.
  std::array<ByKind<Lanes>, kAccessibleKinds.size()> affinities_{};
  std::array<ByKind<Lanes>, kAccessibleKinds.size()> borders_{};
  std::array<StepEvidence, kAccessibleKinds.size()> evidence_{};
  /// The weights of the runs that begin with the next step.
  ByKind<Lanes> beginning_{};
  /// The posteriors of the forward filter's latest step.
  ByKind<Lanes> chances_{};
  Lanes scale_{};
  /// It brings the product of a weight from the left and one from the right to the scale of 1.
  Lanes to_posterior_{};
  /// The product of all scales so far, apart from a power of two.
  std::array<double, kLanes> scales_{};
  std::array<int, kLanes> exponents_{};
  std::span<const Lane> lanes_;
  std::span<const AccessibleBases> ratios_;
  Buffer<ByKind<Lanes>> from_right_;
};

void smooth_lanes(std::span<const Lane> lanes, std::span<const AccessibleBases> ratios,
                  std::span<Posterior> posteriors, Counts* counts) {
  const auto smoother = std::make_unique<Smoother>(lanes, ratios);
  smoother->backward();
  counts != nullptr ? smoother->forward<true>(posteriors, counts)
                    : smoother->forward<false>(posteriors, counts);
}

}  // namespace adata::numeric::chain::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace adata::numeric::chain {

void smooth(std::span<const Lane> lanes, std::span<const AccessibleBases> ratios,
            std::span<Posterior> posteriors, Counts* counts) {
  ADATA_DISPATCH(smooth_lanes)(lanes, ratios, posteriors, counts);
}

}  // namespace adata::numeric::chain
#endif
