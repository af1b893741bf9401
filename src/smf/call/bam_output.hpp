#pragma once

#include "adata/convert.hpp"
#include "io/staged_output.hpp"
#include "smf/call/bam_encoder.hpp"

namespace adata::smf {

/// A BAM file and its index, which appear together or not at all. `-` is standard output.
class BamOutput {
 public:
  /// Refuses, before any long work, an output that may not be written.
  static void check(const FileOutput& output, const std::vector<Path>& inputs);

  /// It gets an index if `is_sorted`.
  BamOutput(const FileOutput& output, const std::vector<Path>& inputs, sam_hdr_t& header,
            bool is_sorted, Task& task);

  void write(const bam1_t& record) { encoder_->add(record); }
  void commit();

 private:
  void put(ByteView bytes);

  Path path_;
  Task& task_;
  StagedOutputs outputs_;
  /// Where the index goes, and where it is built. Empty without one.
  Path index_;
  Path staged_index_;
  int index_format_ = HTS_FMT_BAI;
  /// Unset for standard output.
  std::optional<File> file_;
  std::uint64_t size_ = 0;
  std::optional<BamEncoder> encoder_;
};

}  // namespace adata::smf
