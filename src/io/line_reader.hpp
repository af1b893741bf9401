#pragma once

#include <memory>
#include <string>

#include "io/input_file.hpp"

struct gzFile_s;  // NOLINT(readability-identifier-naming)

namespace adata {

/// Streams a text file, gzipped or not, in pieces of whole lines.
class LineReader {
 public:
  explicit LineReader(InputFile input);

  /// About `bytes` of text that ends with a line feed, or nothing at the end. A line of more than
  /// 1 MiB is an error.
  std::string next(std::size_t bytes);

  /// All that is left, whatever its lines, or somewhat over `most_bytes` of it.
  std::string remainder(std::size_t most_bytes);

  /// How far into the file reading has come, from 0 to 1.
  double fraction_read() const;

 private:
  /// False at the end.
  bool read_onto(std::string& text, std::size_t bytes);

  InputFile input_;
  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> file_;
  std::string rest_;
  bool at_start_ = true;
};

}  // namespace adata
