#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "numeric/lengths/chain.hpp"
#include "numeric/lengths/contexts.hpp"

// A hidden semi-Markov model of binary calls, whose runs have lengths that are learned. The chance
// of a modified call is 1 - exp(-dose). The dose depends on the state, the site's context and the
// call's neighbourhood. In the accessible state it also depends on the kind of run and on the
// read's *activity*, which is how hard the enzyme worked on that molecule.
namespace adata::numeric {

/// For the accessible state, and for the protected.
template <class T>
using ByState = std::array<T, 2>;
inline constexpr int kAccessible = 0;
inline constexpr int kProtected = 1;

/// Real calls that lie close together are more alike than their states explain, which would pass
/// for tiny runs. A call's *neighbourhood* is 3 x the modified calls in the 6 bases before it, plus
/// the unmodified ones, counting at most two of each kind.
inline constexpr int kNeighbourhoods = 9;

/// For each neighbourhood, the logarithm of its factor on the dose.
using NeighbourEffects = std::array<double, kNeighbourhoods>;

struct LengthModel {
  RunModel runs;
  /// Where the other factors on the dose are 1.
  ByState<ContextRates> rates;
  ByState<NeighbourEffects> neighbour_effects{};
  /// The same for each accessible kind.
  std::array<double, 2> kind_effects{};
  /// The standard deviation of the logarithm of activity, among reads.
  double activity_spread = 0;
  /// The share of the calls that had each context. It changes no result.
  ContextRates context_shares{};
};

/// `models` and their weights, which add up to 1.
LengthModel mean_of(std::span<const std::pair<const LengthModel*, double>> models);

struct ContextCall {
  std::int32_t position;
  std::uint16_t context;
  bool modified;
  std::uint8_t neighbourhood = 0;
};

/// One read's calls: at least one, in order of position.
using ContextCalls = std::vector<ContextCall>;

void find_neighbourhoods(ContextCalls& calls);

inline Range bases_of(const ContextCalls& calls) {
  return {calls.front().position, calls.back().position + 1};
}

/// A model with each call's evidence worked out, for each of some *levels* of the logarithm of
/// activity.
class LengthTables {
 public:
  static constexpr double kLogPerLevel = 0.125;
  static int level_nearest(double logarithm);

  /// What one call says in one state.
  struct Evidence {
    float likelihood;
    float log_likelihood;
    /// The call, as 1 or 0, less its rate.
    float excess;
    /// Of the log-likelihood along the logarithm of the dose.
    float slope;
  };

  explicit LengthTables(const LengthModel& model);

  /// As it is used: with floored runs, and accessible effects of whole levels.
  const LengthModel& model() const { return model_; }

  /// A guess from the read's share of modified calls alone, which spares most reads a second pass.
  int likely_level(const ContextCalls& calls) const;

  Evidence if_accessible(const ContextCall& call, RunKind kind, int level) const {
    const int shifted =
        std::clamp(level + shifts_[kind][call.neighbourhood], -kTopLevel, kTopLevel);
    return accessible_[place_of(call, shifted + kTopLevel)];
  }
  Evidence if_protected(const ContextCall& call) const {
    return protected_[place_of(call, call.neighbourhood)];
  }
  /// The logarithm of how much likelier the call is in that kind of run than if protected.
  float log_ratio(const ContextCall& call, RunKind kind, int level) const {
    return if_accessible(call, kind, level).log_likelihood - if_protected(call).log_likelihood;
  }

 private:
  static constexpr int kTopLevel = 20;

  /// Each member lies apart, since most loops need only one and it should stay in the cache.
  struct EvidenceTable {
    std::array<std::vector<float>, 4> members;

    Evidence operator[](int place) const {
      return {members[0][place], members[1][place], members[2][place], members[3][place]};
    }
    /// For each context, that of an unmodified call and of a modified one.
    void add_row(const ContextRates& doses, double log_factor);
  };

  static int place_of(const ContextCall& call, int row) {
    return (row * kContexts + call.context) * 2 + static_cast<int>(call.modified);
  }

  LengthModel model_;
  /// The effects of each accessible kind and neighbourhood together, in levels.
  std::array<std::array<int, kNeighbourhoods>, 2> shifts_{};
  /// The share of all bases that lie in each kind of run.
  ByKind<double> base_shares_{};
  EvidenceTable accessible_;
  EvidenceTable protected_;
};

/// Gathers what a read's calls say of its activity, given a posterior that assumed `level`.
class ActivityEstimate {
 public:
  ActivityEstimate(const LengthTables& tables, int level) : tables_(&tables), level_(level) {}

  /// `chance` is that of the kind at the call's base.
  void add(const ContextCall& call, RunKind kind, float chance) {
    const float slope = tables_->if_accessible(call, kind, level_).slope;
    calls_ += chance;
    slope_ += chance * slope;
    information_ += chance * slope * slope;
  }

  /// Those expected to be accessible. The others say nothing of activity.
  double calls() const { return calls_; }

  /// The likeliest logarithm of activity, and its variance.
  double logarithm() const;
  double variance() const;

 private:
  const LengthTables* tables_;
  int level_;
  float calls_ = 0;
  float slope_ = 0;
  float information_ = 0;
};

/// Some calls of one read, laid on the chain's steps.
struct Piece {
  std::span<const ContextCall> calls;
  /// The bases that the steps cover.
  Range bases;
  const LengthTables* tables;
  int level;
  /// How much it counts in fitting.
  double weight = 1;

  Index steps() const { return ceil_div(bases.size(), kStepBases); }

  /// Its step, and its base in that.
  std::pair<std::size_t, std::size_t> place_of(const ContextCall& call) const {
    const auto offset = static_cast<std::size_t>(call.position - bases.begin);
    return {offset / kStepBases, offset % kStepBases};
  }
};

/// The lanes of a step lie together in memory, so work that goes lane by lane takes only this many
/// steps at a time.
inline constexpr Index kStepsInCache = 48;

/// The posteriors of up to chain::kLanes pieces, given in order of falling length.
Buffer<chain::Posterior> smooth_pieces(std::span<const Piece> pieces, chain::Counts* counts);

}  // namespace adata::numeric
