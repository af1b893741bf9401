#pragma once

#include <optional>
#include <vector>

#include "core/file.hpp"
#include "runtime/process.hpp"

// Putting results in place so that no failure, and no second run, leaves one half written.
namespace adata {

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

/// The sole right to write `output`, held as a lock on `<output>.adata-lock`. The kernel drops the
/// lock of a killed process.
class OutputLock {
 public:
  /// Throws at once if another process holds it.
  explicit OutputLock(Path output);
  OutputLock(const OutputLock&) = delete;
  OutputLock& operator=(const OutputLock&) = delete;
  ~OutputLock();

 private:
  bool still_linked() const;

  Path path_;
  std::optional<File> file_;
  std::optional<TemporaryPath> held_;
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
  std::optional<OutputLock> lock_;
  std::optional<TemporaryPath> staging_;
};

/// A folder that takes several results, locked against other runs. It is created if need be, and
/// removed again if it then stays empty.
class OutputFolder {
 public:
  explicit OutputFolder(Path path);
  OutputFolder(const OutputFolder&) = delete;
  OutputFolder& operator=(const OutputFolder&) = delete;
  ~OutputFolder();

 private:
  Path path_;
  bool created_ = false;
  std::optional<OutputLock> lock_;
};

}  // namespace adata
