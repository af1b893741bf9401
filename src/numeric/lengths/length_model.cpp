#include "numeric/lengths/length_model.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace adata::numeric {
namespace {

template <std::size_t kSize>
void add_scaled(std::array<double, kSize>& sums, const std::array<double, kSize>& values,
                double weight) {
  for (std::size_t i = 0; i < kSize; ++i) sums[i] += weight * values[i];
}

/// Fills in a piece's calls from the `first` on, as far as `ratios` reaches. Returns their number.
std::size_t put_ratios(const Piece piece, std::size_t first,
                       std::span<chain::AccessibleBases> ratios, std::size_t lane) {
  std::size_t count = 0;
  for (const ContextCall& call : piece.calls.subspan(first)) {
    const auto [step, base] = piece.place_of(call);
    if (step >= ratios.size()) break;
    const float divisor = 1 / piece.tables->if_protected(call).likelihood;
    for (const RunKind kind : kAccessibleKinds)
      ratios[step][kind][base][lane] =
          piece.tables->if_accessible(call, kind, piece.level).likelihood * divisor;
    ++count;
  }
  return count;
}

}  // namespace

LengthModel mean_of(std::span<const std::pair<const LengthModel*, double>> models) {
  LengthModel mean{};
  for (RunLengths& lengths : mean.runs.lengths) lengths.leave = 0;
  for (const auto& [model, weight] : models) {
    for (const RunKind kind : kRunKinds) {
      add_scaled(mean.runs.lengths[kind].chances, model->runs.lengths[kind].chances, weight);
      mean.runs.lengths[kind].leave += weight * model->runs.lengths[kind].leave;
    }
    for (const RunKind kind : kAccessibleKinds)
      add_scaled(mean.runs.borders[kind], model->runs.borders[kind], weight);
    add_scaled(mean.kind_effects, model->kind_effects, weight);
    for (const int state : {kAccessible, kProtected}) {
      add_scaled(mean.rates[state], model->rates[state], weight);
      add_scaled(mean.neighbour_effects[state], model->neighbour_effects[state], weight);
    }
    mean.activity_spread += weight * model->activity_spread;
    add_scaled(mean.context_shares, model->context_shares, weight);
  }
  return mean;
}

void find_neighbourhoods(ContextCalls& calls) {
  constexpr int kReach = 6;
  // For some bits, how many are set, up to two.
  static constexpr auto kFew = [] {
    std::array<std::uint8_t, 1 << kReach> few{};
    for (unsigned bits = 0; bits < few.size(); ++bits) few[bits] = std::min(std::popcount(bits), 2);
    return few;
  }();
  // A bit for each base, from the latest call's backwards.
  unsigned modified = 0;
  unsigned unmodified = 0;
  std::int32_t latest = calls.empty() ? 0 : calls.front().position;
  for (ContextCall& call : calls) {
    const int moved = std::min(call.position - std::exchange(latest, call.position), kReach + 1);
    modified = modified << moved | static_cast<unsigned>(call.modified);
    unmodified = unmodified << moved | static_cast<unsigned>(!call.modified);
    call.neighbourhood = 3 * kFew[modified / 2 % kFew.size()] + kFew[unmodified / 2 % kFew.size()];
  }
}

void LengthTables::EvidenceTable::add_row(const ContextRates& doses, double log_factor) {
  const auto add = [&](const std::array<float, 4>& evidence) {
    for (std::size_t i = 0; i < members.size(); ++i) members[i].push_back(evidence[i]);
  };
  const double factor = std::exp(log_factor);
  for (const double usual : doses) {
    const auto dose = static_cast<float>(
        std::clamp(usual * factor, -std::log1p(-kLeastRate), -std::log1p(-kMostRate)));
    const float rate = -std::expm1(-dose);
    add({1 - rate, -dose, -rate, -dose});
    add({rate, std::log(rate), 1 - rate, dose * (1 - rate) / rate});
  }
}

int LengthTables::level_nearest(double logarithm) {
  return static_cast<int>(
      std::lround(std::clamp<double>(logarithm / kLogPerLevel, -kTopLevel, kTopLevel)));
}

LengthTables::LengthTables(const LengthModel& model) : model_(model) {
  model_.runs = model.runs.floored();
  const auto settle = [](double& effect) {
    const int level = level_nearest(effect);
    effect = level * kLogPerLevel;
    return level;
  };
  ByState<ContextRates> doses = model.rates;
  for (ContextRates& own : doses) {
    for (double& rate : own) rate = -std::log1p(-rate);
  }
  for (int level = -kTopLevel; level <= kTopLevel; ++level)
    accessible_.add_row(doses[kAccessible], level * kLogPerLevel);
  for (const RunKind kind : kRunKinds) base_shares_[kind] = model_.runs.share_of_steps(kind);
  for (int i = 0; i < kNeighbourhoods; ++i) {
    for (const RunKind kind : kAccessibleKinds)
      shifts_[kind][i] =
          settle(model_.kind_effects[kind]) + settle(model_.neighbour_effects[kAccessible][i]);
    protected_.add_row(doses[kProtected], model.neighbour_effects[kProtected][i]);
  }
}

int LengthTables::likely_level(const ContextCalls& calls) const {
  // A shorter read may be so open, or so closed, that its share of modified calls misleads.
  constexpr Index kShortest = 2000;
  constexpr int kRounds = 2;
  // One modified call, and one that is not.
  constexpr std::uint8_t kUsualNeighbourhood = 4;
  if (bases_of(calls).size() < kShortest) return 0;
  std::array<std::int32_t, kContexts> of_context{};
  Index modified = 0;
  for (const ContextCall& call : calls) {
    ++of_context[call.context];
    modified += static_cast<Index>(call.modified);
  }
  // The share that is accessible varies from read to read too, by less the longer they are.
  const double spread = model_.activity_spread * model_.activity_spread;
  const double trust = spread / (spread + 200.0 / static_cast<double>(bases_of(calls).size()));
  double logarithm = 0;
  for (int round = 0; round < kRounds; ++round) {
    const int level = level_nearest(logarithm);
    double expected = 0;
    double slope = 0;
    for (std::uint16_t context = 0; context < kContexts; ++context) {
      if (of_context[context] == 0) continue;
      const ContextCall one{0, context, /*modified=*/true, kUsualNeighbourhood};
      for (const RunKind kind : kAccessibleKinds) {
        const Evidence open = if_accessible(one, kind, level);
        expected += of_context[context] * base_shares_[kind] * open.likelihood;
        slope += of_context[context] * base_shares_[kind] * open.likelihood * open.slope;
      }
      expected += of_context[context] *
                  (base_shares_[kLongProtected] + base_shares_[kShortProtected]) *
                  model_.rates[kProtected][context];
    }
    logarithm = level * kLogPerLevel +
                std::clamp((static_cast<double>(modified) - expected) / slope, -1.0, 1.0);
  }
  return level_nearest(trust * logarithm);
}

double ActivityEstimate::variance() const {
  const double prior = std::pow(tables_->model().activity_spread, 2);
  return prior / (1 + prior * information_);
}

double ActivityEstimate::logarithm() const {
  return variance() * (slope_ + information_ * level_ * LengthTables::kLogPerLevel);
}

Buffer<chain::Posterior> smooth_pieces(std::span<const Piece> pieces, chain::Counts* counts) {
  Buffer<chain::AccessibleBases> ratios(pieces.front().steps());
  std::array<std::size_t, chain::kLanes> calls_done{};
  for (std::size_t first = 0; first < ratios.size(); first += kStepsInCache) {
    const std::size_t end = std::min(first + kStepsInCache, ratios.size());
    for (chain::AccessibleBases& step : std::span(ratios).first(end).subspan(first)) {
      for (Index i = 0; i < 2 * kStepBases; ++i) step[i / kStepBases][i % kStepBases].fill(1);
    }
    for (std::size_t lane = 0; lane < pieces.size(); ++lane)
      calls_done[lane] +=
          put_ratios(pieces[lane], calls_done[lane], std::span(ratios).first(end), lane);
  }
  std::vector<chain::Lane> lanes;
  lanes.reserve(pieces.size());
  for (const Piece& piece : pieces)
    lanes.push_back({piece.steps(), &piece.tables->model().runs, piece.weight});
  Buffer<chain::Posterior> posteriors(ratios.size());
  chain::smooth(lanes, ratios, posteriors, counts);
  return posteriors;
}

}  // namespace adata::numeric
