#pragma once

#include "core/file.hpp"
#include "smf/raw/diagnosis.hpp"
#include "smf/raw/samples.hpp"

namespace adata::smf {

/// One row of the result: a molecule within one region.
struct ReadRow {
  MoleculeFacts facts;
  /// Where it has calls, counted from the region's start, and those calls in scratch space.
  Range columns;
  Extent calls;
  double signal = 0;
  /// Its WholeReadEntries in scratch space, if they are kept.
  Extent whole_read{};
};

/// A region and the reads in it.
struct RegionReads {
  Region region;
  /// From one base before the region to one after; N where unknown, and a zero beyond the contig.
  std::string sequence;
  std::vector<ReadRow> rows;
  /// For each origin, the bases of the whole reads that are kept.
  std::map<std::size_t, Index> whole_read_bases{};
};

struct ReadStore {
  std::vector<RegionReads> blocks;
  std::vector<ReadOrigin> origins;
  Tally tally;
};

/// Decodes all reads, in parallel and in file order, and names their samples. Their calls go to
/// scratch space, so memory grows only by a row of facts for each.
ReadStore collect_reads(const std::vector<Path>& files, const std::vector<Region>& regions,
                        bool use_indexes, const DecodingRules& rules, Task& task);

}  // namespace adata::smf
