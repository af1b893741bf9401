#include "adata/formats/tenx/name_table.hpp"

#include <algorithm>

#include "adata/formats/text/line_reader.hpp"
#include "adata/formats/text/typed_text.hpp"
#include "adata/model/array_views.hpp"
#include "adata/model/sparse.hpp"

namespace adata::tenx {
namespace {

std::vector<TypedRow> filled_rows(std::string text, char separator) {
  std::vector<TypedRow> rows = parse_rows(std::move(text), separator);
  std::erase_if(rows, [](const TypedRow& row) { return row.is_blank(); });
  return rows;
}

/// As Cell Ranger's documents, pandas and R call these columns.
bool is_column_title(const std::string& cell) {
  constexpr std::array<std::string_view, 7> kWords{"barcode", "cell", "feature", "gene",
                                                   "id",      "name", "symbol"};
  const std::string title = lower_case(cell);
  const bool has_digit = title.find_first_of("0123456789") != std::string::npos;
  return title.empty() || title == "x" || title == "v1" || title == "0" ||
         (!has_digit && std::ranges::any_of(kWords, [&](std::string_view word) {
           return title.find(word) != std::string::npos;
         }));
}

}  // namespace

NameTable::NameTable(const Path& path, Context& context) {
  within({path.string(), {}}, [&] {
    LineReader reader(path);
    for (std::string text; !(text = reader.next(256 * kKiB)).empty();) {
      context.check_cancelled();
      if (escape_invalid_utf8(text) || text.find('\0') != std::string::npos)
        throw Error("is not UTF-8 text", "Save it as UTF-8");
      if (first_row_.empty()) take_first_line(text);
      const std::vector<TypedRow> rows = filled_rows(text, separator_);
      const auto space = context.scratch().allocate(text.size());
      space->write(0, text_bytes(text));
      pieces_->push_back({lines_, space->extent()});
      lines_ += std::ssize(rows);
      check_axes({lines_});
    }
  });
}

void NameTable::take_first_line(const std::string& text) {
  const std::vector<std::string> lines = lines_of(text);
  const auto first = std::ranges::find_if_not(lines, is_blank_line);
  if (first == lines.end()) return;
  const auto has = [&](char separator) { return first->find(separator) != std::string::npos; };
  separator_ = has('\t') ? '\t' : has(',') ? ',' : has(';') ? ';' : '\t';
  const std::vector<TypedRow> rows = filled_rows(text, separator_);
  if (rows.empty()) return;
  first_row_ = rows.front().cells;
  may_have_header_ = is_column_title(first_row_.front());
}

std::vector<ArrayPtr> NameTable::columns(Index rows) const {
  const Index skipped = lines_ - rows;
  // R and pandas write row numbers under an empty title.
  const std::size_t first =
      skipped > 0 && first_row_.size() > 1 && first_row_.front().empty() ? 1 : 0;
  std::vector<ArrayPtr> all;
  for (std::size_t column = first; column < std::max<std::size_t>(first_row_.size(), 1); ++column) {
    all.push_back(computed(
        DType::String, {rows}, {},
        [pieces = pieces_, separator = separator_, skipped, column](const Box& box) {
          std::vector<std::string> cells;
          const Index begin = box.start[0] + skipped;
          auto piece = std::ranges::upper_bound(*pieces, begin, {}, &Piece::first_line);
          for (; std::ssize(cells) < box.count[0]; ++piece) {
            Index line = (piece - 1)->first_line;
            for (const TypedRow& row :
                 filled_rows(std::string(as_text((piece - 1)->text.read_all())), separator)) {
              if (line++ >= begin && std::ssize(cells) < box.count[0])
                cells.push_back(row.cell(column));
            }
          }
          return Values(std::move(cells));
        }));
  }
  return all;
}

}  // namespace adata::tenx
