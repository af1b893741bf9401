#include "adata/formats/tenx/name_table.hpp"

#include <algorithm>

#include "adata/formats/text/line_reader.hpp"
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
    for (std::string text; !(text = reader.next(256 * kKiB)).empty();)
      add_piece(std::move(text), context);
  });
  may_have_header_ = !first_rows_.empty() && is_column_title(first_rows_.front().cell(0));
}

void NameTable::add_piece(std::string text, Context& context) {
  context.check_cancelled();
  if (escape_invalid_utf8(text) || text.find('\0') != std::string::npos)
    throw Error("is not UTF-8 text", "Save it as UTF-8");
  std::ranges::replace(text, '\r', '\n');
  if (first_rows_.empty()) choose_separator(text);
  const auto space = context.scratch().allocate(text.size());
  space->write(0, text_bytes(text));
  pieces_->push_back({lines_, space->extent()});
  for (const TypedRow& row : filled_rows(std::move(text), separator_)) {
    if (++lines_ <= 2) first_rows_.push_back(row);
    for (std::size_t i = width_; i < row.cells.size(); ++i)
      width_ = row.cells[i].empty() ? width_ : i + 1;
  }
  check_axes({lines_});
}

void NameTable::choose_separator(const std::string& text) {
  // R's header of one column has no separator, so the line below it is asked too.
  std::vector<std::string> lines = lines_of(text);
  std::erase_if(lines, is_blank_line);
  lines.resize(2);
  const auto has = [&](char separator) {
    return (lines[0] + lines[1]).find(separator) != std::string::npos;
  };
  separator_ = has('\t') ? '\t' : has(',') ? ',' : has(';') ? ';' : '\t';
}

std::vector<NameTable::Column> NameTable::columns(Index rows) const {
  const bool has_header = lines_ > rows;
  const TypedRow first = rows > 0 ? first_rows_.at(has_header ? 1 : 0) : TypedRow{};
  TypedRow titles = has_header ? first_rows_.front() : TypedRow{};
  // R gives the names of its rows no title, and pandas an empty one.
  if (has_header && titles.cells.size() + 1 == width_)
    titles.cells.insert(titles.cells.begin(), "");
  const bool is_numbered = has_header && width_ > 1 && titles.cell(0).empty() &&
                           (first.cell(0) == "0" || first.cell(0) == "1");
  std::vector<Column> all;
  for (std::size_t i = is_numbered ? 1 : 0; i < width_; ++i)
    all.push_back({titles.cell(i), first.cell(i), texts_in(i, rows)});
  return all;
}

ArrayPtr NameTable::texts_in(std::size_t column, Index rows) const {
  const auto read = [pieces = pieces_, separator = separator_, skipped = lines_ - rows,
                     column](const Box& box) {
    std::vector<std::string> cells;
    const Index begin = box.start[0] + skipped;
    for (auto after = std::ranges::upper_bound(*pieces, begin, {}, &Piece::first_line);
         std::ssize(cells) < box.count[0]; ++after) {
      const Piece& piece = *(after - 1);
      Index line = piece.first_line;
      for (const TypedRow& row :
           filled_rows(std::string(as_text(piece.text.read_all())), separator)) {
        if (line++ >= begin && std::ssize(cells) < box.count[0]) cells.push_back(row.cell(column));
      }
    }
    return Values(std::move(cells));
  };
  return computed(DType::String, {rows}, {}, read);
}

}  // namespace adata::tenx
