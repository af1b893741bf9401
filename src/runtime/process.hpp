#pragma once

#include "adata/process.hpp"

namespace adata {

/// Null unless the program has called `own_process`.
ProcessObserver* process_owner();

/// A path that its holder will remove, of which the owner of the process is told.
class TemporaryPath {
 public:
  explicit TemporaryPath(Path path);
  TemporaryPath(const TemporaryPath&) = delete;
  TemporaryPath& operator=(const TemporaryPath&) = delete;
  ~TemporaryPath();

  const Path& path() const { return path_; }

 private:
  Path path_;
};

}  // namespace adata
