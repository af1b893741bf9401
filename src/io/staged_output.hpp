#pragma once

#include <memory>
#include <vector>

#include "core/file.hpp"

namespace adata {

class OutputLock;
class TemporaryPath;

/// Where a result is to go, and what it may replace there.
struct Destination {
  Path path;
  bool overwrite = false;
  /// Whether the result is a Zarr folder rather than a file.
  bool is_folder = false;
  std::vector<Path> inputs;

  /// Throws unless writing here is allowed and would harm no input. It changes nothing.
  void check() const;

  /// The folder that will hold the result, with links followed.
  Path folder() const;
};

/// A result that appears whole or not at all.
///
/// It is built in the private folder `<name>.adata-tmp` beside its destination, under an
/// OutputLock. So whatever the next run finds there is abandoned.
class StagedOutput {
 public:
  explicit StagedOutput(Destination destination);
  StagedOutput(const StagedOutput&) = delete;
  StagedOutput& operator=(const StagedOutput&) = delete;
  ~StagedOutput();

  /// Where to build the result. Its folder may take temporary files too.
  const Path& path() const { return staged_; }

  /// Makes this text the result, and syncs it.
  void write_text(std::string_view text) const;

  /// Waits until the result is on the disk.
  void sync() const;

  /// Renames the synced result into place, giving it the permissions of what it replaces.
  void commit() const;

 private:
  Destination destination_;
  Path target_;
  Path staged_;
  std::unique_ptr<OutputLock> lock_;
  std::unique_ptr<TemporaryPath> staging_;
};

}  // namespace adata
