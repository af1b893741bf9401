#pragma once

#include <set>

#include "adata/base/file.hpp"
#include "adata/base/report.hpp"

namespace adata::tenx {

/// Tells the files of an input that were read from those that were not.
class UnreadFiles {
 public:
  /// Notes that the file is dealt with, and returns it.
  const Path& take(const Path& file);

  /// Reports each of these that was not taken as left out, but for hidden ones. A folder is named
  /// as a whole, unless something was taken from it.
  void report(const std::vector<Path>& candidates, Report& report) const;

 private:
  /// With every folder above them.
  std::set<Path> taken_;
};

}  // namespace adata::tenx
