#include <algorithm>
#include <cmath>

#include "numeric/lengths/decode_lengths.hpp"

namespace adata::numeric {
namespace {

/// The best way to have reached a step: its log-likelihood, and where its last run began.
struct Path {
  double score = -HUGE_VAL;
  Index start = 0;

  void consider(double other, Index its_start) {
    if (other > score) *this = {other, its_start};
  }
};

/// The best paths that end in one state.
class StatePaths {
 public:
  /// `evidence` is the log-likelihood in this state of all calls before each step.
  StatePaths(const RunLengths& lengths, std::vector<double> evidence)
      : leave_(lengths.leave), evidence_(std::move(evidence)), ending_(evidence_.size()) {
    const auto logarithm = [](double chance) { return std::log(chance); };
    std::ranges::transform(lengths.chances, exactly_.begin(), logarithm);
    std::ranges::transform(lengths.survival(), longer_.begin(), logarithm);
  }

  /// Of those whose last run ends just before the step.
  const Path& ending(Index step) const { return ending_[step]; }

  /// The runs at a read's two ends may go on beyond it, so they need only be long enough.
  void reach(Index step, const StatePaths& other) {
    const auto before = [&](Index start) {
      return (start == 0 ? 0 : other.ending(start).score) - evidence_[start];
    };
    const bool is_last = step + 1 == std::ssize(evidence_);
    long_.score += std::log1p(-leave_);
    if (const Index start = step - kLongestRun - 1; start >= 0)
      long_.consider(before(start) + longer_.back(), start);
    Path& best = ending_[step];
    best = {long_.score + (is_last || long_.start == 0 ? 0 : std::log(leave_)), long_.start};
    for (Index start = std::max<Index>(step - kLongestRun, 0); start < step; ++start) {
      const Index length = step - start;
      best.consider(
          before(start) + (is_last || start == 0 ? longer_[length - 1] : exactly_[length - 1]),
          start);
    }
    best.score += evidence_[step];
  }

 private:
  std::array<double, kLongestRun> exactly_{};
  std::array<double, kLongestRun + 1> longer_{};
  double leave_;
  std::vector<double> evidence_;
  std::vector<Path> ending_;
  /// The best whose last run is longer than kLongestRun, and has not ended.
  Path long_;
};

}  // namespace

std::vector<float> likeliest_runs(const LengthCase& read, int level) {
  const Piece piece{read.calls, bases_of(read.calls), read.tables, level};
  std::vector<double> evidence(piece.steps() + 1);
  for (const ContextCall& call : read.calls)
    evidence[piece.place_of(call).first + 1] += read.tables->log_ratio(call, level);
  for (std::size_t i = 1; i < evidence.size(); ++i) evidence[i] += evidence[i - 1];

  const auto& [open_lengths, covered_lengths] = read.tables->model().lengths;
  StatePaths open(open_lengths, evidence);
  StatePaths covered(covered_lengths, std::vector<double>(evidence.size()));
  for (Index step = 1; step <= piece.steps(); ++step) {
    open.reach(step, covered);
    covered.reach(step, open);
  }

  std::vector<float> states(piece.steps() * kStepBases);
  Index end = piece.steps();
  for (bool is_open = open.ending(end).score >= covered.ending(end).score; end > 0;
       is_open = !is_open) {
    const Index start = (is_open ? open : covered).ending(end).start;
    std::fill(states.begin() + start * kStepBases, states.begin() + end * kStepBases,
              is_open ? 1 : 0);
    end = start;
  }
  states.resize(piece.bases.size());
  return states;
}

}  // namespace adata::numeric
