#include "numeric/lengths/fit_lengths.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "adata/ordered_queue.hpp"

namespace adata::numeric {
namespace {

/// For each of some effects on the dose, the slope and the curvature of the log-likelihood along
/// it.
template <std::size_t kCount>
struct Slopes {
  std::array<double, kCount> slopes{};
  std::array<double, kCount> information{};

  void add(std::size_t effect, double share, double slope) {
    slopes[effect] += share * slope;
    information[effect] += share * slope * slope;
  }

  Slopes& operator+=(const Slopes& other) {
    for (std::size_t i = 0; i < kCount; ++i) {
      slopes[i] += other.slopes[i];
      information[i] += other.information[i];
    }
    return *this;
  }

  /// One step of Newton's method. What all calls have in common is left to the contexts' rates, as
  /// it would otherwise be corrected twice.
  void improve(std::array<double, kCount>& effects) const {
    constexpr double kPriorInformation = 25;
    const auto total = [](const auto& all) { return std::reduce(all.begin(), all.end()); };
    const double common = total(slopes) / (total(information) + 1);
    for (std::size_t i = 0; i < kCount; ++i) {
      const double slope = slopes[i] - common * information[i] - kPriorInformation * effects[i];
      effects[i] += std::clamp(slope / (information[i] + kPriorInformation), -0.5, 0.5);
    }
  }
};

/// What one round expects of some reads.
struct Expected {
  chain::Counts chain;
  ByState<ContextCounts> contexts;
  ByState<Slopes<kNeighbourhoods>> neighbours;
  Slopes<kAccessibleKinds.size()> kinds;

  Expected& operator+=(const Expected& other) {
    chain += other.chain;
    chain.log_likelihood += other.chain.log_likelihood;
    for (const int state : {kAccessible, kProtected}) {
      contexts[state] += other.contexts[state];
      neighbours[state] += other.neighbours[state];
    }
    kinds += other.kinds;
    return *this;
  }

  void add(int state, const ContextCall& call, double share, double weight,
           const LengthTables::Evidence& evidence) {
    contexts[state].calls[call.context] += share * weight;
    contexts[state].modified[call.context] += share * weight * static_cast<double>(call.modified);
    contexts[state].excess[call.context] += share * weight * evidence.excess;
    neighbours[state].add(call.neighbourhood, share, evidence.slope);
  }
};

Expected expect(std::span<const Piece> reads, std::span<ActivityEstimate> activities) {
  Expected sums;
  const Buffer<chain::Posterior> posteriors = smooth_pieces(reads, &sums.chain);
  for (std::size_t lane = 0; lane < reads.size(); ++lane) {
    const Piece& read = reads[lane];
    for (const ContextCall& call : read.calls) {
      const auto [step, base] = read.place_of(call);
      float covered = 1;
      for (const RunKind kind : kAccessibleKinds) {
        const float chance = posteriors[step].accessible[kind][base][lane];
        const LengthTables::Evidence evidence = read.tables->if_accessible(call, kind, read.level);
        activities[lane].add(call, kind, chance);
        sums.add(kAccessible, call, chance, read.weight, evidence);
        sums.kinds.add(kind, chance, evidence.slope);
        covered -= chance;
      }
      sums.add(kProtected, call, std::max(covered, 0.0F), read.weight,
               read.tables->if_protected(call));
      sums.chain.log_likelihood += read.tables->if_protected(call).log_likelihood;
    }
  }
  return sums;
}

/// Gives each read its level about a mean of zero, since the contexts' rates hold what all reads
/// share. Returns their spread.
double settle_activities(std::span<const ActivityEstimate> activities, std::span<Piece> reads) {
  const auto count = static_cast<double>(reads.size());
  double mean = 0;
  for (const ActivityEstimate& one : activities) mean += one.logarithm() / count;
  double variance = 0;
  for (std::size_t i = 0; i < reads.size(); ++i) {
    const double own = activities[i].logarithm() - mean;
    variance += (own * own + activities[i].variance()) / count;
    reads[i].level = LengthTables::level_nearest(own);
  }
  return std::min(std::sqrt(variance), 1.0);
}

void maximise(LengthModel& model, const Expected& sums, const LengthPrior& prior) {
  // Modified calls are rare in the protected state, so its rates need more calls.
  constexpr ByState<double> kPriorCalls{20, 100};
  model.runs = prior.fixes_runs ? prior.runs.value()
                                : estimate_runs(sums.chain, prior.runs ? &*prior.runs : nullptr);
  sums.kinds.improve(model.kind_effects);
  for (const int state : {kAccessible, kProtected}) {
    model.rates[state] =
        estimate_rates(sums.contexts[state], model.rates[state], prior.rates[state],
                       prior.fixes_rates[state] ? std::nullopt : std::optional(kPriorCalls[state]));
    sums.neighbours[state].improve(model.neighbour_effects[state]);
  }
}

bool has_settled(const std::vector<double>& log_likelihoods, double calls) {
  constexpr std::size_t kMostRounds = 80;
  // Single rounds are no guide, since the levels of activity move in jumps.
  constexpr std::size_t kRoundsCompared = 5;
  constexpr double kLeastGainPerCall = 3e-5;
  const std::size_t rounds = log_likelihoods.size();
  return rounds == kMostRounds ||
         (rounds > kRoundsCompared &&
          log_likelihoods.back() - log_likelihoods[rounds - 1 - kRoundsCompared] <
              kLeastGainPerCall * calls);
}

}  // namespace

LengthFit fit_lengths(std::vector<TrainingRead> reads, const LengthModel& start,
                      const LengthPrior& prior, Task& task) {
  std::ranges::stable_sort(reads, std::greater(),
                           [](const TrainingRead& read) { return bases_of(read.calls).size(); });
  std::vector<Piece> pieces;
  double calls = 0;
  ContextRates shares{};
  for (const TrainingRead& read : reads) {
    pieces.push_back({read.calls, bases_of(read.calls), nullptr, 0, read.weight});
    calls += static_cast<double>(read.calls.size());
    for (const ContextCall& call : read.calls) ++shares[call.context];
  }
  for (double& share : shares) share /= std::max(calls, 1.0);

  LengthFit fit{start};
  while (!has_settled(fit.log_likelihoods, calls)) {
    const LengthTables tables(fit.model);
    std::vector<ActivityEstimate> activities;
    for (Piece& piece : pieces) {
      piece.tables = &tables;
      activities.emplace_back(tables, piece.level);
    }
    Expected sums;
    OrderedQueue queue(task);
    for (std::size_t first = 0; first < pieces.size(); first += chain::kLanes) {
      const std::size_t count = std::min(chain::kLanes, pieces.size() - first);
      queue.submit([&, first, count]() -> OrderedQueue::Finish {
        const auto part = [=](auto& all) { return std::span(all).subspan(first, count); };
        return [&, own = expect(part(pieces), part(activities))] { sums += own; };
      });
    }
    queue.drain();
    fit.log_likelihoods.push_back(sums.chain.log_likelihood);
    fit.model = tables.model();
    fit.model.activity_spread = settle_activities(activities, pieces);
    maximise(fit.model, sums, prior);
    fit.counts = sums.contexts;
  }
  fit.model.context_shares = shares;
  return fit;
}

}  // namespace adata::numeric
