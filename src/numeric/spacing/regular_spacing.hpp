#pragma once

#include <array>

#include "numeric/binary_calls.hpp"
#include "numeric/spacing/periodicity.hpp"
#include "numeric/tally.hpp"

namespace adata::numeric {

struct SpacingVerdict {
  bool is_periodic = false;
  /// Which of the periods tried has the surest rise in correlation, and that rise.
  std::size_t period = 0;
  double rise = 0;
};

/// Whether many reads together are regularly spaced. Patches of any lengths that have no period
/// give a correlation that only falls with distance, whereas a period makes it rise again from half
/// a period to a whole one.
class SpacingEvidence {
 public:
  SpacingEvidence() = default;

  /// Of some `reads` of one sample. `positions` are those of the sites, ascending, and
  /// `own_periods` what the search found in each read alone.
  SpacingEvidence(const BinaryCalls& calls, const std::vector<Index>& reads,
                  const std::vector<Index>& positions, const PeriodSearch& search,
                  const std::vector<Period>& own_periods);

  /// Pools other reads with these.
  void add(const SpacingEvidence& other);

  /// Reads are periodic if their mean pattern has a period, or their departures from it rise beyond
  /// chance, or more of them have a period of their own than chance allows.
  SpacingVerdict verdict() const;

  /// Whether the reads have under half of a pool's rise, and are enough to be sure of the
  /// shortfall.
  bool falls_short_of(const SpacingVerdict& pool) const;

 private:
  static constexpr std::size_t kPeriodsTried = 5;

  struct ReadRise {
    double rise;
    double pairs;
    /// Departures from the mean of few reads resemble each other, and are worth less.
    double redundancy;
  };

  struct Estimate {
    double rise = 0;
    double error = 0;
    double reads = 0;

    /// A difference from `rise` in standard deviations of a normal distribution.
    double score(double difference) const;
  };

  /// `mean` tallies all reads at each site.
  void add_read(const BinaryCalls& calls, Index read, const std::vector<Index>& positions,
                const std::vector<Tally>& mean, Range periods);
  Estimate estimate(std::size_t period) const;
  std::size_t likeliest_period() const;
  bool has_many_periodic_reads() const;

  std::array<std::vector<ReadRise>, kPeriodsTried> rises_;
  /// The mean pattern counts as one read, as the sites that an enzyme likes give all reads one.
  bool mean_has_period_ = false;
  double reads_ = 0;
  double clearly_periodic_reads_ = 0;
};

}  // namespace adata::numeric
