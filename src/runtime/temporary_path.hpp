#pragma once

#include <array>
#include <atomic>

#include "core/file.hpp"

namespace adata {

/// Lists a path that its owner will remove, so that a program which cannot unwind its stack may
/// still do so.
class TemporaryPath {
 public:
  using Slots = std::array<std::atomic<const char*>, 32>;

  explicit TemporaryPath(Path path);
  TemporaryPath(const TemporaryPath&) = delete;
  TemporaryPath& operator=(const TemporaryPath&) = delete;
  ~TemporaryPath();

  const Path& path() const { return path_; }

  /// Null where unused. Safe to read in a signal handler.
  static const Slots& listed();

 private:
  Path path_;
  std::atomic<const char*>* slot_ = nullptr;
};

}  // namespace adata
