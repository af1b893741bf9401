#pragma once

#include "smf/input/sample_sheet.hpp"
#include "smf/raw/contigs.hpp"
#include "smf/raw/read_store.hpp"
#include "smf/stages.hpp"

namespace adata::smf {

/// The raw stage in two halves, so that one pass over the alignments can make a file for each
/// region.
class RawStage {
 public:
  /// Reads the headers, the regions and any sample sheet.
  RawStage(StageRequest request, const Task& task);

  const std::vector<Path>& alignments() const { return files_; }
  const std::vector<Region>& regions() const { return regions_; }

  /// Every file that it reads.
  std::vector<Path> inputs() const;

  /// The reads of some of the regions. Those without any get no block.
  ReadStore collect(const std::vector<Region>& regions, Task& task) const;

  Outcome save(ReadStore reads, const Output& output, Task& task) const;

 private:
  StageRequest request_;
  Modality modality_;
  std::vector<Path> files_;
  SampleSheet sheet_;
  References references_;
  std::vector<Region> regions_;
};

}  // namespace adata::smf
