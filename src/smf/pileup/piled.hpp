#pragma once

#include "adata/element.hpp"
#include "adata/smf_options.hpp"
#include "smf/input/regions.hpp"
#include "smf/pileup/track_counts.hpp"
#include "smf/pileup/track_file.hpp"

namespace adata::smf {

/// The molecules of all inputs, counted.
struct Piled {
  /// Takes the contigs, and the regions that the options name among them.
  Piled(const Named<Index>& lengths, const Options& options, const Task& task);

  std::size_t contig_number(const std::string& name) const;
  /// For each row of a table of labels, its track: that of its value in the column `by`, if any.
  std::vector<std::size_t> tracks_of(const Table& labels, const std::string& by);

  TrackContigs contigs;
  /// Empty if none are named.
  std::vector<Region> regions;
  /// For each value, its track.
  std::map<std::string, std::size_t> tracks;
  TrackCounts counts;
};

Piled pile_alignments(const std::vector<Path>& files, const Options& options, Task& task);
Piled pile_stages(const std::vector<Path>& files, const Options& options, Task& task);

}  // namespace adata::smf
