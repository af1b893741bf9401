#include "numeric/lengths/fit_lengths.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "adata/ordered_queue.hpp"

namespace adata::numeric {
namespace {

/// For each neighbourhood, the slope and the curvature of the log-likelihood along its effect.
struct NeighbourSlopes {
  NeighbourEffects slope{};
  NeighbourEffects information{};
};

/// What one round expects of some reads.
struct Expected {
  chain::Counts chain;
  ByState<ContextCounts> contexts;
  ByState<NeighbourSlopes> neighbours;

  Expected& operator+=(const Expected& other) {
    for (const int state : {kAccessible, kProtected}) {
      chain.runs[state] += other.chain.runs[state];
      contexts[state] += other.contexts[state];
      for (int i = 0; i < kNeighbourhoods; ++i) {
        neighbours[state].slope[i] += other.neighbours[state].slope[i];
        neighbours[state].information[i] += other.neighbours[state].information[i];
      }
    }
    chain.log_likelihood += other.chain.log_likelihood;
    return *this;
  }

  void add(int state, const ContextCall& call, double share, double weight,
           const LengthTables::Evidence& evidence) {
    contexts[state].calls[call.context] += share * weight;
    contexts[state].modified[call.context] += call.modified ? share * weight : 0;
    contexts[state].excess[call.context] += share * weight * evidence.excess;
    neighbours[state].slope[call.neighbourhood] += share * evidence.slope;
    neighbours[state].information[call.neighbourhood] += share * evidence.slope * evidence.slope;
  }
};

Expected expect(std::span<const Piece> reads, std::span<const TrainingRead> sources,
                std::span<ActivityEstimate> activities) {
  Expected sums;
  const Buffer<chain::Posterior> posteriors = smooth_pieces(reads, &sums.chain);
  for (std::size_t lane = 0; lane < reads.size(); ++lane) {
    const Piece& read = reads[lane];
    for (const ContextCall& call : read.calls) {
      const auto [step, base] = read.place_of(call);
      const float accessible = posteriors[step].accessible[base][lane];
      activities[lane].add(call, accessible);
      sums.add(kAccessible, call, accessible, sources[lane].weight,
               read.tables->if_accessible(call, read.level));
      sums.add(kProtected, call, 1 - accessible, sources[lane].weight,
               read.tables->if_protected(call));
      sums.chain.log_likelihood += read.tables->if_protected(call).log_likelihood;
    }
  }
  return sums;
}

/// One step of Newton's method. What all calls have in common is left to the contexts' rates, as
/// it would otherwise be corrected twice.
void improve(NeighbourEffects& effects, const NeighbourSlopes& sums) {
  constexpr double kPriorInformation = 25;
  const auto total = [](const NeighbourEffects& all) {
    return std::reduce(all.begin(), all.end());
  };
  const double common = total(sums.slope) / (total(sums.information) + 1);
  for (int i = 0; i < kNeighbourhoods; ++i) {
    const double slope =
        sums.slope[i] - common * sums.information[i] - kPriorInformation * effects[i];
    effects[i] += std::clamp(slope / (sums.information[i] + kPriorInformation), -0.5, 0.5);
  }
}

/// Gives each read its level about a mean of zero, for the same reason. Returns their spread.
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
  for (const int state : {kAccessible, kProtected}) {
    if (!prior.fixes_lengths)
      model.lengths[state] = estimate_lengths(sums.chain.runs[state],
                                              prior.lengths ? &(*prior.lengths)[state] : nullptr);
    model.rates[state] =
        estimate_rates(sums.contexts[state], model.rates[state], prior.rates[state],
                       prior.fixes_rates[state] ? std::nullopt : std::optional(kPriorCalls[state]));
    improve(model.neighbour_effects[state], sums.neighbours[state]);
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
    pieces.push_back({read.calls, bases_of(read.calls), nullptr, 0});
    calls += static_cast<double>(read.calls.size());
    for (const ContextCall& call : read.calls) ++shares[call.context];
  }
  for (double& share : shares) share /= calls;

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
        return [&, own = expect(part(pieces), part(reads), part(activities))] { sums += own; };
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
