#include "numeric/lengths/length_model.hpp"

#include <algorithm>
#include <cmath>

namespace adata::numeric {
namespace {

/// Adds a row of evidence: for each context, of an unmodified call and of a modified one.
void add_evidence(const ContextRates& rates, double log_factor, std::vector<LengthTables::Evidence>& table) {
  const double factor = std::exp(log_factor);
  for (const double usual : rates) {
    const double rate = rate_at_dose(usual, factor);
    const double per_excess = -std::log1p(-rate) / rate;
    for (const double excess : {-rate, 1 - rate}) {
      const double likelihood = 1 - std::abs(excess);
      table.push_back({static_cast<float>(likelihood), static_cast<float>(std::log(likelihood)),
                       static_cast<float>(excess), static_cast<float>(excess * per_excess)});
    }
  }
}

}  // namespace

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
  return static_cast<int>(std::lround(std::clamp<double>(logarithm / kLogPerLevel, -kTopLevel, kTopLevel)));
}

LengthTables::LengthTables(const LengthModel& model) : model_(model) {
  for (RunLengths& lengths : model_.lengths) lengths = lengths.floored();
  for (int level = -kTopLevel; level <= kTopLevel; ++level)
    add_evidence(model.rates[kAccessible], level * kLogPerLevel, accessible_);
  for (int i = 0; i < kNeighbourhoods; ++i) {
    shifts_[i] = level_nearest(model.neighbour_effects[kAccessible][i]);
    model_.neighbour_effects[kAccessible][i] = shifts_[i] * kLogPerLevel;
    add_evidence(model.rates[kProtected], model.neighbour_effects[kProtected][i], protected_);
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
  std::vector<chain::Bases> ratios(pieces.front().steps(), neutral);
  std::vector<chain::Lane> lanes;
  for (const Piece& piece : pieces) {
    for (const ContextCall& call : piece.calls) {
      const auto [step, base] = piece.place_of(call);
      ratios[step][base][lanes.size()] = piece.tables->if_accessible(call, piece.level).likelihood / piece.tables->if_protected(call).likelihood;
    }
    lanes.push_back({piece.steps(), &piece.tables->model().lengths});
  }
  Buffer<chain::Posterior> posteriors(ratios.size());
  chain::smooth(lanes, ratios, posteriors, counts);
  return posteriors;
}

}  // namespace adata::numeric
