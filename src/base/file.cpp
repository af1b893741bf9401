#include "adata/base/file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>

#include "adata/base/error.hpp"
#include "adata/base/reopenable.hpp"

namespace adata {
namespace {

constexpr const char* kScratchName = ".adata-scratch-XXXXXX";

class MemorySource : public ByteSource {
 public:
  explicit MemorySource(Bytes bytes) : bytes_(std::move(bytes)) {}

  void read(std::uint64_t offset, ByteSpan out) const override {
    copy_bytes(ByteView(bytes_).subspan(offset, out.size()), out.data());
  }

 private:
  Bytes bytes_;
};

class InputBytes : public ByteSource {
 public:
  // O_NONBLOCK, so that a named pipe in a file's place cannot hang the open.
  explicit InputBytes(const Path& path)
      : file_(path,
              [](const Path& own) { return std::make_shared<File>(own, O_RDONLY | O_NONBLOCK); }) {}

  void read(std::uint64_t offset, ByteSpan out) const override { file_.get()->read(offset, out); }
  std::uint64_t size() const { return file_.get()->size(); }

 private:
  Reopenable<File> file_;
};

Error cut_short() { return damaged("data lies beyond the end of the file"); }

Origin scratch_origin(const std::string& folder) { return {folder, "temporary file"}; }

}  // namespace

Extent Extent::part(std::uint64_t at, std::uint64_t length) const {
  if (at > size || length > size - at) throw cut_short();
  return {source, offset + at, length};
}

Bytes Extent::read_all() const {
  Bytes bytes(size);
  read_into(bytes.data());
  return bytes;
}

Extent extent_in_memory(Bytes bytes) {
  const std::size_t size = bytes.size();
  return {std::make_shared<MemorySource>(std::move(bytes)), 0, size};
}

Extent extent_of_text(std::string_view text) {
  Bytes bytes;
  append(bytes, text_bytes(text));
  return extent_in_memory(std::move(bytes));
}

void for_each_piece(const Extent& extent, const std::function<void(ByteView)>& visit) {
  constexpr std::uint64_t kPiece = 512 * kKiB;
  for (std::uint64_t at = 0; at < extent.size; at += kPiece)
    visit(extent.part(at, std::min(kPiece, extent.size - at)).read_all());
}

Extent extent_of_file(const Path& path) {
  auto file = std::make_shared<InputBytes>(path);
  return {file, 0, file->size()};
}

File::File(const Path& path, int flags, mode_t mode)
    : descriptor_(::open(path.c_str(), flags | O_CLOEXEC, mode)) {
  if (descriptor_ < 0) {
    throw system_failure((flags & O_CREAT) != 0 ? "cannot create" : "cannot open", errno);
  }
}

File::~File() { ::close(descriptor_); }

void File::read(std::uint64_t offset, ByteSpan out) const {
  while (!out.empty()) {
    const ssize_t got = ::pread(descriptor_, out.data(), out.size(), static_cast<off_t>(offset));
    if (got < 0 && errno == EINTR) continue;
    if (got < 0) throw system_failure("cannot read", errno);
    if (got == 0) throw cut_short();
    out = out.subspan(got);
    offset += got;
  }
}

void File::write(std::uint64_t offset, ByteView bytes) const {
  while (!bytes.empty()) {
    const ssize_t put =
        ::pwrite(descriptor_, bytes.data(), bytes.size(), static_cast<off_t>(offset));
    if (put < 0 && errno == EINTR) continue;
    if (put < 0) throw system_failure("cannot write", errno);
    bytes = bytes.subspan(put);
    offset += put;
  }
}

std::uint64_t File::size() const {
  struct stat status {};
  if (::fstat(descriptor_, &status) != 0) throw system_failure("cannot read", errno);
  return status.st_size;
}

void File::sync() const {
  // EINVAL: this file system has no such notion, as some have none for folders.
  if (::fsync(descriptor_) != 0 && errno != EINVAL) throw system_failure("cannot write", errno);
}

void start_writeback(int descriptor) { ::sync_file_range(descriptor, 0, 0, SYNC_FILE_RANGE_WRITE); }

std::shared_ptr<Scratch::Space> Scratch::allocate(std::uint64_t size) {
  constexpr std::uint64_t kPage = 4096;
  const std::scoped_lock lock(mutex_);
  if (!file_) {
    std::string name = folder_ / kScratchName;
    const int descriptor = ::mkostemp(name.data(), O_CLOEXEC);
    if (descriptor < 0) throw system_failure("cannot create", errno, scratch_origin(folder_));
    ::unlink(name.c_str());
    file_ = std::make_shared<File>(descriptor);
  }
  const std::uint64_t offset = used_;
  used_ += (size + kPage - 1) / kPage * kPage;
  if (::ftruncate(file_->descriptor(), static_cast<off_t>(used_)) != 0) {
    throw system_failure("cannot write", errno, scratch_origin(folder_));
  }
  return std::make_shared<Space>(file_, folder_, offset, size);
}

Scratch::Space::Space(std::shared_ptr<File> file, std::string folder, std::uint64_t offset,
                      std::uint64_t size)
    : file_(std::move(file)), folder_(std::move(folder)), offset_(offset), size_(size) {}

Scratch::Space::~Space() {
  // Where holes cannot be punched, the space comes back when the file closes.
  ::fallocate(file_->descriptor(), FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE,
              static_cast<off_t>(offset_), static_cast<off_t>(size_));
}

void Scratch::Space::read(std::uint64_t offset, ByteSpan out) const {
  file_->read(offset_ + offset, out);
}

void Scratch::Space::write(std::uint64_t offset, ByteView bytes) const {
  within(scratch_origin(folder_), [&] { file_->write(offset_ + offset, bytes); });
}

}  // namespace adata
