#pragma once

#include <map>

#include "smf/input/alignment_file.hpp"

namespace adata::smf {

/// For each origin, the records whose names have the lowest hashes. Many origins each get fewer, so
/// that all together stay within a fixed amount of memory.
class PickedRecords {
 public:
  /// The limits are for one origin.
  PickedRecords(Index most_bases, Index most_reads)
      : most_bases_(most_bases), most_reads_(most_reads) {}

  void offer(std::size_t origin, const Record& record);

  /// In order of hash, so that mates are together.
  using ByHash = std::multimap<std::uint64_t, Record>;
  ByHash take(std::size_t origin);

 private:
  struct Picks {
    ByHash records;
    Index bases = 0;
    /// In halves, of which a mate is one.
    Index reads = 0;
    /// A record with a hash from this on has been dropped.
    std::uint64_t bar = std::numeric_limits<std::uint64_t>::max();
  };

  void count(Picks& picks, const bam1_t& record, int sign);
  void trim(Picks& picks);

  Index most_bases_;
  Index most_reads_;
  Index bytes_ = 0;
  std::map<std::size_t, Picks> picks_;
};

}  // namespace adata::smf
