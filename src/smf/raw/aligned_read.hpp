#pragma once

#include <optional>

#include "smf/input/alignment_file.hpp"

namespace adata::smf {

/// One record, with its CIGAR worked out.
struct AlignedRead {
  explicit AlignedRead(const bam1_t& source);

  /// The reference along `span` as the MD tag gives it, with N where the read skips it. Nothing if
  /// there is no tag, or it does not fit the alignment.
  std::optional<std::string> reference_from_md() const;

  /// A border between two bases of SEQ as one on the reference, and back. A border within a clip,
  /// an insertion or a deletion moves to the next aligned base, or to the end of the last.
  Index reference_at(Index query) const;
  Index query_at(Index reference) const;

  /// A stretch of M, = or X.
  struct Match {
    Index reference;
    Index query;
    Index length;
  };

  const bam1_t& record;
  std::string sequence;
  Range span;
  std::vector<Match> matches;
  /// The span, less what the CIGAR skips with N. A deleted base counts, as the read shows its loss.
  std::vector<Range> sequenced;
  Index mapped_length = 0;
  Index longest_insertion = 0;
  Index longest_deletion = 0;
  bool hard_clipped = false;
};

/// They refer to the records.
std::vector<AlignedRead> aligned_reads(const std::vector<Record>& records);

/// Over all bases of one read or both mates; NaN if they have no qualities.
double median_quality(const std::vector<AlignedRead>& mates);

}  // namespace adata::smf
