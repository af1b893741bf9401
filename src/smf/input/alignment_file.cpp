#include "smf/input/alignment_file.hpp"

#include <fmt/format.h>
#include <htslib/bgzf.h>
#include <htslib/cram.h>
#include <htslib/hfile.h>
#include <htslib/kstring.h>

#include <algorithm>
#include <sstream>

#include "adata/error.hpp"
#include "core/text.hpp"
#include "runtime/process.hpp"

namespace adata::smf {
namespace {

namespace fs = std::filesystem;

bool begins_alignments(hFILE* stream) {
  htsFormat format{};
  return hts_detect_format(stream, &format) == 0 &&
         (format.format == bam || format.format == cram || format.format == sam);
}

htsFile* open_without_downloads(const InputFile& input, const Origin& origin) {
  silence_htslib();
  // Detected first, since htslib would follow the URLs in some formats that it opens.
  hFILE* stream = hopen(input.path.c_str(), "r");
  if (stream == nullptr) throw system_failure("cannot open", errno, origin);
  const bool aligned = begins_alignments(stream);
  htsFile* file = aligned ? hts_hopen(stream, input.path.c_str(), "r") : nullptr;
  if (file != nullptr) return file;
  hclose_abruptly(stream);
  if (aligned) throw damaged("its header cannot be read", origin);
  if (input.bytes.size == 0)
    throw Error(Code::NothingLeft, origin, "is empty", "Check the step that wrote it");
  throw Error(Code::WrongFormat, origin, "is not BAM, CRAM or SAM", "Align the reads first");
}

/// For a contig that the FASTA lacks, htslib would ask a server for its checksum, M5, and then try
/// the path or URL in UR. Without those it has nowhere to look. Each slice keeps its own checksum.
void forget_where_references_are(sam_hdr_t* header,
                                 const std::vector<std::pair<std::string, Index>>& contigs) {
  for (const auto& contig : contigs) {
    for (const char* tag : {"M5", "UR"}) {
      int removed = 1;
      while (removed > 0)
        removed = sam_hdr_remove_tag_id(header, "SQ", "SN", contig.first.c_str(), tag);
      if (removed < 0) throw damaged("its header cannot be read");
    }
  }
}

/// An index that is older than its file may describe other reads, and so is not used.
std::optional<Path> current_index(const Path& path) {
  std::error_code absent;
  for (const char* extension : {".bai", ".csi", ".crai"}) {
    for (const Path& index : {Path(path) += extension, Path(path).replace_extension(extension)}) {
      const auto written = fs::last_write_time(index, absent);
      if (!absent && written >= fs::last_write_time(path, absent)) return fs::absolute(index);
    }
  }
  return std::nullopt;
}

}  // namespace

AlignmentFile::AlignmentFile(const Path& path, const Task& task)
    : path_(path),
      input_(open_input(path, task)),
      file_(open_without_downloads(input_, {path.string(), {}}), hts_close),
      header_(nullptr, sam_hdr_destroy),
      index_(nullptr, hts_idx_destroy),
      iterator_(nullptr, hts_itr_destroy) {
  within({path.string(), {}}, [&] { read_header(); });
}

void AlignmentFile::read_header() {
  if (hts_check_EOF(file_.get()) == 0) throw damaged("is cut short");
  header_.reset(sam_hdr_read(file_.get()));
  if (!header_) throw damaged("its header cannot be read");
  for (int i = 0; i < sam_hdr_nref(header_.get()); ++i) {
    contigs_.emplace_back(sam_hdr_tid2name(header_.get(), i), sam_hdr_tid2len(header_.get(), i));
  }
  kstring_t value = KS_INITIALIZE;
  const std::unique_ptr<kstring_t, decltype(&ks_free)> cleanup(&value, ks_free);
  for (int i = 0; i < sam_hdr_count_lines(header_.get(), "RG"); ++i) {
    const auto field = [&](const char* key) -> std::string {
      return sam_hdr_find_tag_pos(header_.get(), "RG", i, key, &value) == 0 ? ks_c_str(&value) : "";
    };
    read_groups_.push_back({field("ID"), field("SM"), field("LB"), field("al"), field("BC")});
  }
}

std::vector<std::string> AlignmentFile::header_lines() const {
  const char* const text = sam_hdr_str(header_.get());
  std::istringstream all(text != nullptr ? text : "");
  std::vector<std::string> lines;
  for (std::string line; std::getline(all, line);) lines.push_back(line);
  return lines;
}

bool AlignmentFile::claims_order() const {
  kstring_t order = KS_INITIALIZE;
  const std::unique_ptr<kstring_t, decltype(&ks_free)> cleanup(&order, ks_free);
  return sam_hdr_find_tag_hd(header_.get(), "SO", &order) == 0 &&
         std::string_view(ks_c_str(&order)) == "coordinate";
}

void AlignmentFile::require_contigs() const {
  if (contigs_.empty())
    throw Error(Code::WrongFormat, {path_.string(), {}},
                "names no reference, so its reads are not aligned", "Align them first");
}

void AlignmentFile::prepare(const Fasta* fasta, const std::map<int, std::vector<Range>>& spans,
                            unsigned threads) {
  if (is_cram()) {
    within({path_.string(), {}},
           [&] { forget_where_references_are(cram_fd_get_header(file_->fp.cram), contigs_); });
    if (fasta != nullptr && hts_set_fai_filename(file_.get(), fasta->indexed_path().c_str()) != 0) {
      throw Error(Code::Mismatch, {path_.string(), {}},
                  "cannot be decoded with " + fasta->path().string(),
                  "Give the FASTA that it was written with");
    }
  }
  if (!spans.empty()) restrict_to(spans);
  // One helper inflates while this thread parses. Threaded SAM parsing would hide which record is
  // bad.
  if (threads > 1 && file_->format.format != sam)
    hts_set_threads(file_.get(), static_cast<int>(threads / 2));
}

void AlignmentFile::restrict_to(const std::map<int, std::vector<Range>>& spans) {
  const std::optional<Path> index = is_pipe(path_) ? std::nullopt : current_index(path_);
  if (index) index_.reset(sam_index_load2(file_.get(), input_.path.c_str(), index->c_str()));
  if (!index_) return;
  std::vector<std::string> regions;
  for (const auto& [contig, ranges] : spans) {
    for (const Range& span : ranges)
      regions.push_back(contig < 0 ? "*"
                                   : fmt::format("{{{}}}:{}-{}", contigs_[contig].first,
                                                 span.begin + 1, span.end));
  }
  std::vector<char*> pointers;
  pointers.reserve(regions.size());
  for (std::string& region : regions) pointers.push_back(region.data());
  iterator_.reset(sam_itr_regarray(index_.get(), header_.get(), pointers.data(), pointers.size()));
  if (!iterator_)
    throw Error(Code::Damaged, {index->string(), {}}, "cannot be searched", "Index the file again");
}

Record AlignmentFile::next() {
  Record record(bam_init1(), bam_destroy1);
  if (!record) throw std::bad_alloc();
  const int status = iterator_ ? sam_itr_next(file_.get(), iterator_.get(), record.get())
                               : sam_read1(file_.get(), header_.get(), record.get());
  ++records_read_;
  if (status >= -1) return status >= 0 ? record : nullptr;
  const Origin origin{path_.string(), "record " + with_commas(records_read_)};
  if (!is_cram()) throw damaged("cannot be decoded", origin);
  throw Error(
      Code::Mismatch, origin, "cannot be decoded",
      "Pass [[fasta]] with the reference that the CRAM was written with; none is ever downloaded");
}

double AlignmentFile::fraction_read() const {
  if (file_->format.format != bam) return 0;
  return std::min(1.0, static_cast<double>(bgzf_tell(file_->fp.bgzf) >> 16) /
                           static_cast<double>(input_.bytes.size));
}

void silence_htslib() {
  if (process_owner() != nullptr) hts_set_log_level(HTS_LOG_OFF);
}

bool holds_alignments(const Path& path) {
  if (is_pipe(path)) return true;
  const std::unique_ptr<hFILE, decltype(&hclose_abruptly)> stream(
      hopen(fs::absolute(path).c_str(), "r"), hclose_abruptly);
  return stream && begins_alignments(stream.get());
}

std::string_view text_tag(const bam1_t& record, const char* tag) {
  const std::uint8_t* value = bam_aux_get(&record, tag);
  return value != nullptr && *value == 'Z' ? bam_aux2Z(value) : "";
}

}  // namespace adata::smf
