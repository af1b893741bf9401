#pragma once

#include <memory>
#include <string>

#include "adata/base/file.hpp"

struct gzFile_s;  // NOLINT(readability-identifier-naming)

namespace adata {

/// Streams a text file, gzipped or not, in pieces of whole lines.
class LineReader {
 public:
  explicit LineReader(const Path& path);

  /// About `bytes` of text that ends with a line feed, or nothing at the end. A line of more than
  /// 1 MiB is an error.
  std::string next(std::size_t bytes);

  /// How far into the file reading has come, from 0 to 1.
  double fraction_read() const;

 private:
  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> file_;
  double size_;
  std::string rest_;
  bool at_start_ = true;
};

}  // namespace adata
