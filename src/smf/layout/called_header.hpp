#pragma once

#include "smf/input/alignment_file.hpp"
#include "smf/model/footprints.hpp"

// What `smf call` says of itself in the @CO lines of its BAM file.
namespace adata::smf::layout {

struct CalledHeader {
  /// By their ids, the options that decide what a read's calls are, as they would be typed.
  Named<std::string> settings;
  /// Whether the models read the sites in GCG too.
  bool with_gcg = false;
  /// One for each sample.
  std::vector<ModelRecord> models;
  /// The file that the reads first came from. Empty if they were merged from several.
  std::string origin{};
};

/// Nothing unless `call` wrote the file. One that was merged from several has all their samples.
std::optional<CalledHeader> read_called_header(const AlignmentFile& file);

/// The file's header with a @PG line for this command, and `called` in place of any earlier one.
Header header_with(const AlignmentFile& file, const CalledHeader& called,
                   const std::vector<std::string>& argv);

}  // namespace adata::smf::layout
