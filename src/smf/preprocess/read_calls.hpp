#pragma once

#include "numeric/significance.hpp"
#include "smf/preprocess/binarise.hpp"

namespace adata::smf {

/// For each row, counts over the sites of one type.
struct SiteStatistics {
  std::vector<Index> modified;
  std::vector<Index> called;
  /// The sites that the read has sequenced, and all those of its block.
  std::vector<Index> in_span;
  std::vector<Index> in_reference;

  numeric::Tally tally(Index row) const { return numeric::Tally::of(modified[row], called[row]); }
  numeric::Tally total() const;
};

/// One group's binary calls, at the sites that any analysis wants.
struct GroupCalls {
  /// For each of those sites, its types on whichever strands the group has calls.
  std::vector<SiteFlags> types;
  numeric::BinaryCalls calls;
  /// Whether enough reads have a call at each.
  std::vector<bool> valid;
  /// The offset of each in the block.
  std::vector<Index> offsets;

  /// A site is valid if no more than `most_missing` of the reads that span it lack a call there.
  void find_valid_sites(const Experiment& experiment, const ReadGroup& group, double most_missing);

  /// Positions in `types` of the valid sites of any of these types.
  std::vector<Index> valid_sites(SiteFlags wanted) const;
};

/// All that the rest of the stage needs from X, gathered in one pass.
struct ReadCalls {
  std::array<SiteStatistics, kSiteTypes.size()> statistics;
  std::vector<GroupCalls> groups;

  const SiteStatistics& of(SiteType type) const {
    return statistics.at(static_cast<std::size_t>(type));
  }
};

ReadCalls gather_calls(const Experiment& experiment, const Thresholds& thresholds, SiteFlags wanted,
                       double most_missing, Task& task);

void add_statistics(const ReadCalls& calls, Table& obs);

}  // namespace adata::smf
