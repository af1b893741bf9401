#include "numeric/lengths/decode_lengths.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace adata::numeric {
namespace {

/// A piece of a read, and the steps of the read that it is trusted for.
struct Window {
  Piece piece;
  std::size_t read;
  Index first_step;
  Range trusted;
};

/// Long reads are cut up, so that the lanes of a batch end together and its memory is bounded. The
/// margins span several nucleosomes, beyond which calls have no say.
void add_windows(const LengthCase& read, std::size_t number, int level,
                 std::vector<Window>& windows) {
  constexpr Index kMostSteps = 3072;
  constexpr Index kMargin = 256;
  const Range whole = bases_of(read.calls);
  const Index steps = ceil_div(whole.size(), kStepBases);
  const Index count = ceil_div(steps, kMostSteps);
  const auto first_from = [&](Index base) {
    return std::ranges::lower_bound(read.calls, base, {}, &ContextCall::position);
  };
  for (Index i = 0; i < count; ++i) {
    const Range trusted{i * steps / count, (i + 1) * steps / count};
    const Index first = std::max<Index>(trusted.begin - kMargin, 0);
    const Range bases{whole.begin + first * kStepBases,
                      std::min(whole.begin + (trusted.end + kMargin) * kStepBases, whole.end)};
    const Piece piece{{first_from(bases.begin), first_from(bases.end)}, bases, read.tables, level};
    windows.push_back({piece, number, first, trusted});
  }
}

void smooth_windows(std::vector<Window> windows, std::vector<LengthPosterior>& results) {
  std::ranges::sort(windows, std::greater(), [](const Window& one) { return one.piece.steps(); });
  for (std::size_t first = 0; first < windows.size(); first += chain::kLanes) {
    const auto batch =
        std::span(windows).subspan(first, std::min(chain::kLanes, windows.size() - first));
    std::vector<Piece> pieces;
    for (const Window& window : batch) pieces.push_back(window.piece);
    const Buffer<chain::Posterior> posteriors = smooth_pieces(pieces, nullptr);
    for (std::size_t lane = 0; lane < batch.size(); ++lane) {
      const Window& window = batch[lane];
      LengthPosterior& result = results[window.read];
      for (Index step = window.trusted.begin; step < window.trusted.end; ++step) {
        const chain::Posterior& found = posteriors[step - window.first_step];
        for (Index base = 0; base < kStepBases; ++base)
          result.accessible[step * kStepBases + base] = found.accessible[base][lane];
        result.in_short_run[step] = std::clamp(found.in_short_run[lane], 0.0F, 1.0F);
      }
    }
  }
}

double log_activity(const LengthCase& read, const LengthPosterior& posterior) {
  ActivityEstimate activity(*read.tables, posterior.level);
  for (const ContextCall& call : read.calls)
    activity.add(call, posterior.accessible[call.position - read.calls.front().position]);
  return activity.logarithm();
}

}  // namespace

std::vector<LengthPosterior> length_posteriors(std::span<const LengthCase> reads) {
  constexpr int kMostPasses = 4;
  std::vector<LengthPosterior> results;
  for (const LengthCase& read : reads) {
    const Index steps = ceil_div(bases_of(read.calls).size(), kStepBases);
    results.push_back({std::vector<float>(steps * kStepBases), std::vector<float>(steps)});
  }
  std::vector<std::size_t> unsettled(reads.size());
  std::iota(unsettled.begin(), unsettled.end(), 0);
  for (int pass = 1; !unsettled.empty(); ++pass) {
    std::vector<Window> windows;
    for (const std::size_t i : unsettled) add_windows(reads[i], i, results[i].level, windows);
    smooth_windows(std::move(windows), results);
    std::erase_if(unsettled, [&](std::size_t i) {
      const double logarithm = log_activity(reads[i], results[i]);
      results[i].activity = std::exp(logarithm);
      const int level = LengthTables::level_nearest(logarithm);
      return pass == kMostPasses || std::exchange(results[i].level, level) == level;
    });
  }
  for (std::size_t i = 0; i < reads.size(); ++i)
    results[i].accessible.resize(bases_of(reads[i].calls).size());
  return results;
}

}  // namespace adata::numeric
