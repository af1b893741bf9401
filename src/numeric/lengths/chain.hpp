#pragma once

#include <span>

#include "adata/bytes.hpp"
#include "numeric/lengths/run_lengths.hpp"

// The forward-backward pass of a chain in which accessible and protected runs alternate, over a
// batch of reads, each in its own vector lane. No lane's result depends on the others.
// A step is in the state of its last base, and a run may begin at any base of its first step.
namespace adata::numeric::chain {

/// It is the same on every processor.
inline constexpr std::size_t kLanes = 16;
struct alignas(64) Lanes : std::array<float, kLanes> {};

/// A protected run of up to this many steps is *short*: too short for a nucleosome.
inline constexpr int kShortRun = 20;

/// One number, or anything else, for the accessible state and for the protected.
template <class T>
using ByState = std::array<T, 2>;
inline constexpr int kAccessible = 0;
inline constexpr int kProtected = 1;

struct Lane {
  Index steps;
  /// They must be floored.
  const ByState<RunLengths>* lengths;
};

/// A number for each base of one step.
using Bases = std::array<Lanes, kStepBases>;

/// What the calls of a whole read say of one of its steps.
struct Posterior {
  Bases accessible;
  /// The chance that it ends in a short protected run which began within the read.
  Lanes in_short_run;
};

struct Counts {
  ByState<RunCounts> runs;
  /// Less that of the calls if all were protected.
  double log_likelihood = 0;
};

/// `lanes` are in order of falling steps. `ratios` has the first one's number of steps, and says
/// how much likelier each base's call is if it is accessible. Adds to `counts` unless that is null.
void smooth(std::span<const Lane> lanes, std::span<const Bases> ratios,
            std::span<Posterior> posteriors, Counts* counts);

}  // namespace adata::numeric::chain
