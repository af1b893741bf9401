#pragma once

#include <memory>
#include <mutex>

#include "core/file.hpp"

namespace adata {

/// Temporary disk space in one nameless file, which vanishes however the process ends.
class Scratch {
 public:
  /// Part of the scratch file. It reads as zeros until written, and is freed with its last owner.
  class Space;

  explicit Scratch(const Path& folder) : folder_(pinned(folder)) {}

  const Path& folder() const { return folder_; }

  /// An empty folder in the same place, for a library that needs files with names. It is removed
  /// with its last owner or, if the process is killed, when the next one is made there.
  std::shared_ptr<const Path> named_folder() const;

  /// Thread-safe. The first call creates the file.
  std::shared_ptr<Space> allocate(std::uint64_t size);

  /// Allocates space for the bytes, and writes them there.
  Extent keep(ByteView bytes);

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
