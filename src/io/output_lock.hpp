#pragma once

#include <optional>

#include "core/file.hpp"
#include "runtime/process.hpp"

namespace adata {

inline constexpr const char* kLockSuffix = ".adata-lock";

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
  std::unique_ptr<File> file_;
  std::optional<TemporaryPath> held_;
};

}  // namespace adata
