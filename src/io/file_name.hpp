#pragma once

#include <set>
#include <string>
#include <string_view>

namespace adata {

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
