#pragma once

#include "adata/element.hpp"
#include "adata/task.hpp"
#include "core/file.hpp"
#include "io/text_table.hpp"

namespace adata::tenx {

/// The barcodes or features beside a matrix: a row a line, gzipped or not, with tabs, commas or
/// semicolons. A raw matrix has millions of barcodes, so the columns are kept in scratch space.
class NameTable {
 public:
  NameTable(const Path& path, Task& task);

  /// Whether it has that many rows, perhaps under a header.
  bool fits(Index rows) const { return lines_ == rows || (lines_ == rows + 1 && may_have_header_); }
  Index lines() const { return lines_; }
  bool is_bed() const { return is_bed_; }

  struct Column {
    /// Empty without a header.
    std::string title;
    std::string first_value;
    ArrayPtr texts;
    /// As in a spreadsheet's file with semicolons.
    bool decimal_commas = false;
  };

  /// At least one, for a number of rows that fits. Row numbers are left out, and the names of the
  /// features, or with `of_cells` those of the cells, come first.
  std::vector<Column> columns(Index rows, bool of_cells = false) const;

 private:
  struct Piece {
    Index first_line;
    Index lines;
    /// For each column that it has, the cells, each ended by a zero byte.
    std::vector<Extent> columns;
  };

  void add_piece(std::string text, Task& task);
  void choose_separator(const std::string& text, Summary& summary);
  void spill(const std::vector<TextRow>& rows, Task& task);
  ArrayPtr texts_in(std::size_t column, Index rows) const;

  std::shared_ptr<std::vector<Piece>> pieces_ = std::make_shared<std::vector<Piece>>();
  Index lines_ = 0;
  std::string file_name_;
  bool is_bed_;
  char separator_ = '\t';
  /// The first two.
  std::vector<TextRow> first_rows_;
  std::size_t width_ = 1;
  bool may_have_header_ = false;
};

using NameColumns = std::vector<NameTable::Column>;

/// The first column names the cells, and the others get the types that their values show.
Table cell_table(NameColumns columns);

/// The columns of var, beginning with the ids or else the symbols. Peaks and junctions get ids such
/// as chr1:100-700.
Mapping feature_columns(NameColumns columns, bool is_bed);

ArrayPtr joined_texts(const ArrayPtr& first, const std::string& separator, const ArrayPtr& second);

}  // namespace adata::tenx
