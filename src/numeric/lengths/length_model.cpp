#include "numeric/lengths/length_model.hpp"

#include <algorithm>
#include <cmath>

namespace adata::numeric {
namespace {

/// Adds a row of evidence: for each context, of an unmodified call and of a modified one.
void add_evidence(const ContextRates& doses, double log_factor,
                  std::vector<LengthTables::Evidence>& table) {
  const double factor = std::exp(log_factor);
  for (const double usual : doses) {
    const auto dose = static_cast<float>(
        std::clamp(usual * factor, -std::log1p(-kLeastRate), -std::log1p(-kMostRate)));
    const float rate = -std::expm1(-dose);
    table.push_back({1 - rate, -dose, -rate, -dose});
    table.push_back({rate, std::log(rate), 1 - rate, dose * (1 - rate) / rate});
  }
}

template <std::size_t kSize>
void add_scaled(std::array<double, kSize>& sums, const std::array<double, kSize>& values,
                double weight) {
  for (std::size_t i = 0; i < kSize; ++i) sums[i] += weight * values[i];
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
  std::array<int, 2> near{};
  auto first = calls.begin();
  for (ContextCall& call : calls) {
    for (; first->position < call.position - kReach; ++first) --near[first->modified];
    call.neighbourhood = static_cast<std::uint8_t>(3 * std::min(near[1], 2) + std::min(near[0], 2));
    ++near[call.modified];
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
    add_evidence(doses[kAccessible], level * kLogPerLevel, accessible_);
  for (int i = 0; i < kNeighbourhoods; ++i) {
    for (const RunKind kind : kAccessibleKinds)
      shifts_[kind][i] =
          settle(model_.kind_effects[kind]) + settle(model_.neighbour_effects[kAccessible][i]);
    add_evidence(doses[kProtected], model.neighbour_effects[kProtected][i], protected_);
  }
}

double ActivityEstimate::variance() const {
  const double prior = std::pow(tables_->model().activity_spread, 2);
  return prior / (1 + prior * information_);
}

double ActivityEstimate::logarithm() const {
  return variance() * (slope_ + information_ * level_ * LengthTables::kLogPerLevel);
}

Buffer<chain::Posterior> smooth_pieces(std::span<const Piece> pieces, chain::Counts* counts) {
  chain::Bases neutral;
  for (chain::Lanes& base : neutral) base.fill(1);
  std::vector<chain::AccessibleBases> ratios(pieces.front().steps(), {neutral, neutral});
  std::vector<chain::Lane> lanes;
  for (const Piece& piece : pieces) {
    for (const ContextCall& call : piece.calls) {
      const auto [step, base] = piece.place_of(call);
      const float divisor = 1 / piece.tables->if_protected(call).likelihood;
      for (const RunKind kind : kAccessibleKinds)
        ratios[step][kind][base][lanes.size()] =
            piece.tables->if_accessible(call, kind, piece.level).likelihood * divisor;
    }
    lanes.push_back({piece.steps(), &piece.tables->model().runs, piece.weight});
  }
  Buffer<chain::Posterior> posteriors(ratios.size());
  chain::smooth(lanes, ratios, posteriors, counts);
  return posteriors;
}

}  // namespace adata::numeric
