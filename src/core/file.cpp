#include "core/file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <mutex>

#include "adata/error.hpp"
#include "core/reopenable.hpp"

namespace adata {
namespace {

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

std::atomic<std::uint64_t> files_seen = 0;

/// All files share the pages, so that memory does not grow with their number.
class PageCache : public ByteSource {
 public:
  explicit PageCache(Extent file) : file_(std::move(file)), id_(++files_seen) {}

  void read(std::uint64_t offset, ByteSpan out) const override {
    if (out.size() > kPageSize / 2) return file_.read(offset, out);
    while (!out.empty()) {
      const std::size_t size = std::min(out.size(), kPageSize - offset % kPageSize);
      read_within_page(offset, out.first(size));
      offset += size;
      out = out.subspan(size);
    }
  }

 private:
  static constexpr std::size_t kPageSize = 4 * kKiB;
  static constexpr int kSetBits = 9;

  /// A file, counted from 1, and a page of it.
  using Key = std::pair<std::uint64_t, std::uint64_t>;
  struct Page {
    Key key;
    Bytes bytes;
  };
  struct Set {
    std::mutex mutex;
    /// The most recently used first.
    std::array<Page, 4> pages;
  };

  void read_within_page(std::uint64_t offset, ByteSpan out) const {
    constexpr std::uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;
    const std::uint64_t number = offset / kPageSize;
    const Key key{id_, number};
    static std::array<Set, 1 << kSetBits> sets;
    Set& set = sets[(number + (id_ << 32)) * kGoldenRatio >> (64 - kSetBits)];
    const std::scoped_lock lock(set.mutex);
    auto* found = std::ranges::find(set.pages.begin(), set.pages.end() - 1, key, &Page::key);
    std::rotate(set.pages.begin(), found, found + 1);

    Page& page = set.pages.front();
    if (page.key != key) {
      page.key = {};
      page.bytes.resize(std::min(kPageSize, file_.size - number * kPageSize));
      file_.read(number * kPageSize, page.bytes);
      page.key = key;
    }
    copy_bytes(ByteView(page.bytes).subspan(offset % kPageSize, out.size()), out.data());
  }

  Extent file_;
  std::uint64_t id_;
};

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

Path pinned(const Path& path) {
  std::error_code failure;
  const Path absolute = std::filesystem::absolute(path, failure);
  return failure ? path : absolute;
}

Extent extent_of_file(const Path& path) {
  auto file = std::make_shared<InputBytes>(path);
  return {file, 0, file->size()};
}

Extent with_page_cache(const Extent& file) {
  return {std::make_shared<PageCache>(file), 0, file.size};
}

File::File(const Path& path, int flags, mode_t mode)
    : descriptor_(::open(path.c_str(), flags | O_CLOEXEC, mode)) {
  if (descriptor_ < 0) {
    throw system_failure((flags & O_CREAT) != 0 ? "cannot create" : "cannot open", errno);
  }
}

File::~File() { ::close(descriptor_); }

void File::read(std::uint64_t offset, ByteSpan out) const { read_at(descriptor_, offset, out); }

void File::write(std::uint64_t offset, ByteView bytes) const {
  write_at(descriptor_, offset, bytes);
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

void read_at(int descriptor, std::uint64_t offset, ByteSpan out) {
  while (!out.empty()) {
    const ssize_t got = ::pread(descriptor, out.data(), out.size(), static_cast<off_t>(offset));
    if (got < 0 && errno == EINTR) continue;
    if (got < 0) throw system_failure("cannot read", errno);
    if (got == 0) throw cut_short();
    out = out.subspan(got);
    offset += got;
  }
}

void write_at(int descriptor, std::uint64_t offset, ByteView bytes) {
  while (!bytes.empty()) {
    const ssize_t put =
        ::pwrite(descriptor, bytes.data(), bytes.size(), static_cast<off_t>(offset));
    if (put < 0 && errno == EINTR) continue;
    if (put < 0) throw system_failure("cannot write", errno);
    bytes = bytes.subspan(put);
    offset += put;
  }
}

void start_writeback(int descriptor) { ::sync_file_range(descriptor, 0, 0, SYNC_FILE_RANGE_WRITE); }

}  // namespace adata
