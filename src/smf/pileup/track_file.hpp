#pragma once

#include "adata/ordered_queue.hpp"
#include "adata/shape.hpp"
#include "core/file.hpp"

namespace adata::smf {

/// Bases that have one value, as a bigWig holds them.
struct TrackRun {
  std::uint32_t begin;
  std::uint32_t end;
  float value;
};

/// With their lengths, in order of name.
using TrackContigs = std::vector<std::pair<std::string, Index>>;

/// A track that is being written. Its errors do not name the file.
class TrackFile {
 public:
  virtual ~TrackFile() = default;

  /// Encodes some runs of one contig, on any thread. What it returns appends them, and must be run
  /// in order of position.
  virtual OrderedQueue::Finish add(std::size_t contig, std::span<const TrackRun> runs) = 0;
  virtual void finish() = 0;
};

/// The contigs and the task must outlive the result, which must get at least one run.
std::unique_ptr<TrackFile> create_bedgraph(const Path& path, const TrackContigs& contigs,
                                           bool gzipped);
std::unique_ptr<TrackFile> create_bigwig(const Path& path, const TrackContigs& contigs, Task& task);

}  // namespace adata::smf
