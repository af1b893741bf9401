#include "smf/call/bam_output.hpp"

#include <fcntl.h>
#include <unistd.h>

#include "core/text.hpp"

namespace adata::smf {
namespace {

namespace fs = std::filesystem;

bool is_standard_output(const Path& path) { return path == "-" || path == "/dev/stdout"; }

/// Every index that a reader might take for this file's.
std::array<Path, 3> indexes_of(const Path& bam) {
  return {Path(bam) += ".bai", Path(bam) += ".csi", Path(bam).replace_extension(".bai")};
}

/// A .bai reaches only to 2^29 bases.
bool needs_csi(const sam_hdr_t* header) {
  for (int i = 0; i < sam_hdr_nref(header); ++i) {
    if (sam_hdr_tid2len(header, i) >= Index{1} << 29) return true;
  }
  return false;
}

void write_in_order(int descriptor, ByteView bytes) {
  while (!bytes.empty()) {
    const ssize_t written = ::write(descriptor, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) throw system_failure("cannot write", errno);
    bytes = bytes.subspan(std::max<ssize_t>(written, 0));
  }
}

}  // namespace

void BamOutput::check(const FileOutput& output, const std::vector<Path>& inputs) {
  if (is_standard_output(output.path)) return;
  if (lower_case(output.path.extension().string()) != ".bam")
    throw UsageError({output.path.string(), {}}, "is not the name of a BAM file",
                     "End it in .bam, or give - for standard output");
  Destination{output.path, output.overwrite, false, inputs}.check();
}

BamOutput::BamOutput(const FileOutput& output, const std::vector<Path>& inputs, sam_hdr_t& header,
                     bool is_sorted, Task& task)
    : path_(output.path), task_(task) {
  if (!is_standard_output(path_)) {
    // Staged first and so committed last. It belongs to the output, and replaces any other.
    if (is_sorted) {
      index_format_ = needs_csi(&header) ? HTS_FMT_CSI : HTS_FMT_BAI;
      index_ = Path(path_) += index_format_ == HTS_FMT_CSI ? ".csi" : ".bai";
      staged_index_ =
          fs::absolute(outputs_.add({index_, /*overwrite=*/true, false, inputs}).path());
    }
    const Path& staged = outputs_.add({path_, output.overwrite, false, inputs}).path();
    within({path_.string(), {}}, [&] { file_.emplace(staged, O_WRONLY | O_CREAT); });
  }
  encoder_.emplace(
      header,
      [this](ByteView bytes) {
        within({path_.string(), {}}, [&] { put(bytes); });
      },
      task);
  if (!index_.empty()) encoder_->begin_index(header, index_format_);
}

void BamOutput::put(ByteView bytes) {
  constexpr std::uint64_t kWritebackEvery = 8 * kMiB;
  if (!file_) return write_in_order(STDOUT_FILENO, bytes);
  file_->write(size_, bytes);
  if (size_ % kWritebackEvery + bytes.size() >= kWritebackEvery)
    start_writeback(file_->descriptor());
  size_ += bytes.size();
}

void BamOutput::commit() {
  const hts_idx_t* index = encoder_->finish();
  if (!file_) return;
  if (index != nullptr &&
      hts_idx_save_as(index, path_.c_str(), staged_index_.c_str(), index_format_) != 0)
    throw system_failure("cannot write", errno, {index_.string(), {}});
  outputs_.commit(&task_);
  for (const Path& stale : indexes_of(path_)) {
    if (std::error_code ignored; stale != index_) fs::remove(stale, ignored);
  }
}

}  // namespace adata::smf
