#pragma once

#include "adata/base/context.hpp"
#include "adata/model/array.hpp"

namespace adata::tenx {

/// The barcodes or features beside a matrix: a row a line, gzipped or not, with tabs, commas or
/// semicolons. A raw matrix has millions of barcodes, so the text is kept in scratch space.
class NameTable {
 public:
  NameTable(const Path& path, Context& context);

  /// Whether it has that many rows, perhaps under a header.
  bool fits(Index rows) const { return lines_ == rows || (lines_ == rows + 1 && may_have_header_); }
  Index lines() const { return lines_; }

  /// As text, for a number of rows that fits.
  std::vector<ArrayPtr> columns(Index rows) const;

 private:
  struct Piece {
    Index first_line;
    Extent text;
  };

  void take_first_line(const std::string& text);

  std::shared_ptr<std::vector<Piece>> pieces_ = std::make_shared<std::vector<Piece>>();
  Index lines_ = 0;
  char separator_ = '\t';
  std::vector<std::string> first_row_;
  bool may_have_header_ = false;
};

}  // namespace adata::tenx
