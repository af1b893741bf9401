#pragma once

#include <array>

#include "adata/shape.hpp"

namespace adata::numeric {

/// The chain takes one *step* for this many bases. A finer grid costs its square, and gains little.
inline constexpr Index kStepBases = 4;

/// A *run* is a stretch in one state. Each length up to this many steps has a chance of its own.
inline constexpr int kLongestRun = 64;

/// How long the runs of one state are.
struct RunLengths {
  /// Of 1, 2, 3... steps. They add up to less than 1, and the rest is the chance of a longer run.
  std::array<double, kLongestRun> chances{};
  /// The chance that such a longer run ends, at each further step.
  double leave = 0.5;

  /// Runs without a preferred length, which end with this chance at each step.
  static RunLengths geometric(double leave);

  /// For each number of steps from 0 to kLongestRun, the chance that a run is longer than that.
  std::array<double, kLongestRun + 1> survival() const;

  double mean_steps() const;

  /// Nearly the same, but no length is so rare that single precision loses it.
  RunLengths floored() const;
};

/// Expected numbers of runs. Those that began before their read are left out, unless they are long.
struct RunCounts {
  /// By length in steps, less one: those that ended, and those that their read's end cut short.
  std::array<double, kLongestRun> ended{};
  std::array<double, kLongestRun> cut{};
  /// Of the longer ones: how many began within their read, how many ended there, and at how many
  /// steps one could have.
  double long_runs = 0;
  double long_ended = 0;
  double long_steps = 0;

  RunCounts& operator+=(const RunCounts& other);
};

/// Kaplan and Meier's estimate, smoothed where runs are few. Where there are hardly any, it is the
/// `prior`, or without one it has no preferred length.
RunLengths estimate_lengths(const RunCounts& counts, const RunLengths* prior);

}  // namespace adata::numeric
