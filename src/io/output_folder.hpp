#pragma once

#include <optional>

#include "io/output_lock.hpp"

namespace adata {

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
