#pragma once

#include <set>
#include <string>
#include <string_view>

#include "adata/error.hpp"

namespace adata {

/// A path, cut before its extension and any .gz after that.
struct SplitName {
  explicit SplitName(const Path& path);

  /// The extension in lower case, such as ".bed" for loci.BED.gz.
  std::string kind() const;
  bool is_gzipped() const { return !gzip.empty(); }
  /// With ".`part`" before the extension.
  Path with(std::string_view part) const;

  Path stem;
  std::string extension;
  std::string gzip;
};

/// Turns labels into names for the files of one folder.
class FileNames {
 public:
  /// Short, of letters, digits and `.-_+` only, never hidden or like a flag, and unlike every
  /// earlier one even on a file system that ignores case.
  std::string next(std::string_view label);

 private:
  std::set<std::string> taken_;
};

}  // namespace adata
