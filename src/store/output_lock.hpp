#pragma once

#include "adata/base/file.hpp"

namespace adata {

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
};

}  // namespace adata
