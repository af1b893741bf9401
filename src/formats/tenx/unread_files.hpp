#pragma once

#include <set>

#include "adata/summary.hpp"
#include "core/file.hpp"

namespace adata::tenx {

/// Tells the files of an input that were read from those that were not.
class UnreadFiles {
 public:
  /// Notes that the file is dealt with, and returns it.
  const Path& take(const Path& file);

  /// Reports each of these that was not taken as left out, but for hidden ones. A folder is named
  /// as a whole, unless something was taken from it.
  void summary(const std::vector<Path>& candidates, Summary& summary) const;

 private:
  /// With every folder above them.
  std::set<Path> taken_;
};

}  // namespace adata::tenx
