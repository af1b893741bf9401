#include <algorithm>
#include <cmath>
#include <numeric>

#include "numeric/lengths/decode_lengths.hpp"

namespace adata::numeric {
namespace {

/// A way through the steps so far: its log-likelihood, and where its last run began or of what kind
/// that was.
template <class Last>
struct Path {
  double score = -HUGE_VAL;
  Last last{};

  void consider(double other, Last its_last) {
    if (other > score) *this = {other, its_last};
  }
};

/// The best paths whose last run is of one kind.
struct KindPaths {
  std::array<double, kLongestRun> log_exactly{};
  std::array<double, kLongestRun + 1> log_longer{};
  double leave = 0;
  /// The log-likelihood in this kind of all calls before each step.
  std::vector<double> evidence;
  /// For each step, the best way to begin a run there, and the best whose run ends just before it.
  std::vector<Path<RunKind>> beginning;
  std::vector<Path<Index>> ending;
  /// The best whose run is longer than kLongestRun, and goes on.
  Path<Index> long_run;

  KindPaths(const LengthCase& read, int level, RunKind kind) {
    const RunModel& runs = read.tables->model().runs;
    const auto logarithm = [](double chance) {
      return chance > 1e-12 ? std::log(chance) : -HUGE_VAL;
    };
    std::ranges::transform(runs.lengths[kind].chances, log_exactly.begin(), logarithm);
    std::ranges::transform(runs.lengths[kind].survival(), log_longer.begin(), logarithm);
    leave = runs.lengths[kind].leave;

    const Piece piece{read.calls, bases_of(read.calls), read.tables, level};
    evidence.resize(piece.steps() + 1);
    for (const ContextCall& call : read.calls)
      evidence[piece.place_of(call).first + 1] +=
          kind < kLongProtected ? read.tables->log_ratio(call, kind, level) : 0;
    std::partial_sum(evidence.begin(), evidence.end(), evidence.begin());
    beginning.resize(evidence.size());
    beginning.front().score = std::log(runs.share(kind));
    ending.resize(evidence.size());
  }

  /// The runs at a read's two ends may go on beyond it, so they need only be long enough.
  void end_before(Index step) {
    const auto from = [&](Index start) { return beginning[start].score - evidence[start]; };
    const bool is_last = step + 1 == std::ssize(evidence);
    long_run.score += std::log1p(-leave);
    if (const Index start = step - kLongestRun - 1; start >= 0)
      long_run.consider(from(start) + log_longer.back(), start);
    Path<Index>& best = ending[step];
    best = {long_run.score + (is_last || long_run.last == 0 ? 0 : std::log(leave)), long_run.last};
    for (Index start = std::max<Index>(step - kLongestRun, 0); start < step; ++start) {
      const bool is_cut = is_last || start == 0;
      best.consider(
          from(start) + (is_cut ? log_longer[step - start - 1] : log_exactly[step - start - 1]),
          start);
    }
    best.score += evidence[step];
  }
};

}  // namespace

std::vector<float> likeliest_runs(const LengthCase& read, int level) {
  const RunModel& runs = read.tables->model().runs;
  std::vector<KindPaths> paths;
  paths.reserve(kRunKinds.size());
  for (const RunKind kind : kRunKinds) paths.emplace_back(read, level, kind);
  const Index steps = std::ssize(paths.front().evidence) - 1;
  for (Index step = 1; step <= steps; ++step) {
    for (KindPaths& own : paths) own.end_before(step);
    for (const RunKind open : kAccessibleKinds) {
      for (const RunKind covered : kProtectedKinds) {
        const double border = runs.borders[open][covered - kLongProtected];
        for (const auto& [from, to] : {std::pair(open, covered), std::pair(covered, open)})
          paths[to].beginning[step].consider(
              paths[from].ending[step].score + std::log(border / runs.share(from)), from);
      }
    }
  }

  std::vector<float> states(steps * kStepBases);
  RunKind kind =
      std::ranges::max(kRunKinds, {}, [&](RunKind one) { return paths[one].ending[steps].score; });
  for (Index end = steps; end > 0;) {
    const Index start = paths[kind].ending[end].last;
    std::fill(states.begin() + start * kStepBases, states.begin() + end * kStepBases,
              kind < kLongProtected ? 1 : 0);
    kind = paths[kind].beginning[start].last;
    end = start;
  }
  states.resize(bases_of(read.calls).size());
  return states;
}

}  // namespace adata::numeric
