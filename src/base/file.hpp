#pragma once

#include <sys/types.h>

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <mutex>
#include <string>

#include "adata/base/bytes.hpp"

namespace adata {

using Path = std::filesystem::path;

/// Bytes that any number of threads may read by position.
class ByteSource {
 public:
  virtual ~ByteSource() = default;

  /// Fills all of `out`, or throws.
  virtual void read(std::uint64_t offset, ByteSpan out) const = 0;
};

/// A stretch of a ByteSource, which it keeps alive.
struct Extent {
  std::shared_ptr<const ByteSource> source;
  std::uint64_t offset = 0;
  std::uint64_t size = 0;

  /// Both throw if the range leaves the extent, so lengths from files may be passed unchecked.
  void read(std::uint64_t at, ByteSpan out) const { part(at, out.size()).read_into(out.data()); }
  Extent part(std::uint64_t at, std::uint64_t length) const;

  void read_into(std::byte* out) const { source->read(offset, {out, size}); }
  Bytes read_all() const;
};

Extent extent_in_memory(Bytes bytes);

Extent extent_of_text(std::string_view text);

/// Reads it in order, in pieces of an even size.
void for_each_piece(const Extent& extent, const std::function<void(ByteView)>& visit);

/// The whole of a file, opened read-only.
Extent extent_of_file(const Path& path);

/// An open file descriptor. Errors do not name the file: callers know what the user calls it.
class File : public ByteSource {
 public:
  File(const Path& path, int flags, mode_t mode = 0666);
  explicit File(int descriptor) : descriptor_(descriptor) {}
  File(const File&) = delete;
  File& operator=(const File&) = delete;
  ~File() override;

  void read(std::uint64_t offset, ByteSpan out) const override;
  void write(std::uint64_t offset, ByteView bytes) const;
  std::uint64_t size() const;
  void sync() const;
  int descriptor() const { return descriptor_; }

 private:
  int descriptor_;
};

/// Asks the kernel to begin writing a file out, so that the final sync has little left to wait for.
void start_writeback(int descriptor);

/// Temporary disk space in one nameless file, which vanishes however the process ends.
class Scratch {
 public:
  /// Part of the scratch file. It reads as zeros until written, and is freed with its last owner.
  class Space;

  explicit Scratch(Path folder) : folder_(std::move(folder)) {}

  /// An empty folder in the same place, for a library that needs files with names. It is removed
  /// with its last owner or, if the process is killed, when the next one is made there.
  std::shared_ptr<const Path> named_folder() const;

  /// Thread-safe. The first call creates the file.
  std::shared_ptr<Space> allocate(std::uint64_t size);

 private:
  Path folder_;
  std::mutex mutex_;
  std::shared_ptr<File> file_;
  std::uint64_t used_ = 0;
};

class Scratch::Space : public ByteSource, public std::enable_shared_from_this<Space> {
 public:
  Space(std::shared_ptr<File> file, std::string folder, std::uint64_t offset, std::uint64_t size);
  Space(const Space&) = delete;
  Space& operator=(const Space&) = delete;
  ~Space() override;

  void read(std::uint64_t offset, ByteSpan out) const override;
  void write(std::uint64_t offset, ByteView bytes) const;
  Extent extent() const { return {shared_from_this(), 0, size_}; }

 private:
  std::shared_ptr<File> file_;
  std::string folder_;
  std::uint64_t offset_;
  std::uint64_t size_;
};

}  // namespace adata
