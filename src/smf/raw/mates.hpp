#pragma once

#include <map>

#include "smf/raw/molecule.hpp"

// Which records make a molecule.
namespace adata::smf {

/// One read, or two mates with the first of the pair first.
using MateRecords = std::vector<Record>;

bool is_aligned(const bam1_t& record);

/// Nothing for the one record, or the two, that stand for a molecule.
std::optional<SkipReason> reason_to_skip(const bam1_t& record);

/// Whether it is one of a pair whose other mate is aligned too.
bool expects_mate(const bam1_t& record);

/// Whether a record lies so near a position, or another record, that the calls of each have a say
/// in the states of the other.
bool lies_near(const bam1_t& record, int contig, Index position);
inline bool lie_together(const bam1_t& one, const bam1_t& other) {
  return lies_near(one, other.core.tid, other.core.pos);
}

/// Mates that wait in memory until the other comes.
class WaitingMates {
 public:
  /// The pair, if the record completes one. Otherwise it waits.
  std::optional<MateRecords> pair_up(const Record& record);
  /// Ends a record's wait. False if it was not waiting.
  bool release(const Record& record);
  std::vector<Record> release_all();

 private:
  std::multimap<std::string, Record> waiting_;
};

}  // namespace adata::smf
