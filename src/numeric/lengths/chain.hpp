#pragma once

#include <span>

#include "adata/bytes.hpp"
#include "numeric/lengths/run_lengths.hpp"

// The forward-backward pass of a RunModel over a batch of reads, each in its own vector lane. No
// lane's result depends on the others. A step has the kind of its last base, and a run may begin at
// any base of its first step.
namespace adata::numeric::chain {

/// It is the same on every processor.
inline constexpr std::size_t kLanes = 16;
struct alignas(64) Lanes : std::array<float, kLanes> {};

/// A number for each base of one step, and such numbers for each accessible kind.
using Bases = std::array<Lanes, kStepBases>;
using AccessibleBases = std::array<Bases, kAccessibleKinds.size()>;

struct Lane {
  Index steps;
  /// It must be floored.
  const RunModel* model;
  /// How much its runs count.
  double weight = 1;
};

/// What the calls of a whole read say of one of its steps.
struct Posterior {
  AccessibleBases accessible;
  Lanes short_protected;
};

struct Counts : RunModelCounts {
  /// Less that of the calls if all were protected.
  double log_likelihood = 0;
};

/// `lanes` are in order of falling steps. `ratios` has the first one's number of steps, and says
/// how much likelier each base's call is in each accessible kind than if protected. Adds to
/// `counts` unless that is null.
void smooth(std::span<const Lane> lanes, std::span<const AccessibleBases> ratios,
            std::span<Posterior> posteriors, Counts* counts);

}  // namespace adata::numeric::chain
