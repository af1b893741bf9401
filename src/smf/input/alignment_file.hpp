#pragma once

#include <htslib/sam.h>

#include <map>
#include <memory>

#include "io/input_file.hpp"
#include "smf/input/fasta.hpp"
#include "smf/input/regions.hpp"

namespace adata::smf {

using Record = std::shared_ptr<bam1_t>;
using Header = std::unique_ptr<sam_hdr_t, decltype(&sam_hdr_destroy)>;

/// An @RG line. A field that it lacks is empty.
struct ReadGroupLine {
  std::string id;
  std::string sample;
  std::string library;
  /// The name that dorado's sample sheet gave the barcode.
  std::string alias;
  std::string index_sequence;
};

/// A BAM, CRAM or SAM file, read through htslib, which is kept from fetching any reference by
/// itself.
class AlignmentFile {
 public:
  AlignmentFile(const Path& path, const Task& task);

  const Path& path() const { return path_; }

  bool is_cram() const { return file_->is_cram != 0; }

  /// In the order that records number them.
  const std::vector<std::pair<std::string, Index>>& contigs() const { return contigs_; }

  const std::vector<ReadGroupLine>& read_groups() const { return read_groups_; }
  /// Call before `prepare`, which takes from a CRAM's header what says where its references are.
  std::vector<std::string> header_lines() const;
  /// Whether the header says that the records are in order of position.
  bool claims_order() const;
  void require_contigs() const;

  /// Call once, before `next`. A CRAM needs the FASTA. If the file has an index, reading is
  /// restricted to the spans given for each contig number, unless there are none. The number -1
  /// stands for the records without a position.
  void prepare(const Fasta* fasta, const std::map<int, std::vector<Range>>& spans,
               unsigned threads);

  /// Null at the end.
  Record next();

  /// How far reading has come, from 0 to 1.
  double fraction_read() const;

 private:
  void read_header();
  void restrict_to(const std::map<int, std::vector<Range>>& spans);

  Path path_;
  InputFile input_;
  std::unique_ptr<htsFile, decltype(&hts_close)> file_;
  Header header_;
  std::unique_ptr<hts_idx_t, decltype(&hts_idx_destroy)> index_;
  std::unique_ptr<hts_itr_t, decltype(&hts_itr_destroy)> iterator_;
  std::vector<std::pair<std::string, Index>> contigs_;
  std::vector<ReadGroupLine> read_groups_;
  Index records_read_ = 0;
};

/// Only if adata owns the process, since the setting is global.
void silence_htslib();

/// Whether a file holds alignments, judged by its content. A pipe is taken to.
bool holds_alignments(const Path& path);

/// A tag of type Z; empty if there is none.
std::string_view text_tag(const bam1_t& record, const char* tag);

}  // namespace adata::smf
