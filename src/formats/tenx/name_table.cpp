#include "formats/tenx/name_table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <span>

#include "adata/sparse.hpp"
#include "adata/views.hpp"
#include "core/text.hpp"
#include "formats/names.hpp"
#include "io/text_source.hpp"
#include "io/text_table.hpp"
#include "runtime/input_watch.hpp"
#include "runtime/scratch.hpp"

namespace adata::tenx {
namespace {

constexpr std::size_t kMostColumns = 1000;
constexpr std::size_t kPieceSize = 256 * kKiB;

/// As Cell Ranger's documents, Parse, pandas and R call these columns.
bool is_column_title(const std::string& cell) {
  constexpr std::array<std::string_view, 10> kWords{"barcode", "wells", "cell", "chrom", "contig",
                                                    "feature", "gene",  "id",   "name",  "symbol"};
  const std::string title = lower_case(cell);
  const bool has_digit = title.find_first_of("0123456789") != std::string::npos;
  return title.empty() || title == "x" || title == "v1" || title == "0" || title == "chr" ||
         title == "#chr" || (!has_digit && std::ranges::any_of(kWords, [&](std::string_view word) {
           return title.find(word) != std::string::npos;
         }));
}

bool is_gene_title(const std::string& cell) { return names::kind_of_usual_title(cell).has_value(); }

/// Beyond the first column only whole titles count, since a symbol such as Bid has a word in it.
bool is_title_of_names(const std::string& cell) {
  return names::is_cell_title(cell) || is_gene_title(cell);
}

bool may_be_header(const TextRow& row) {
  return is_column_title(row.cell(0)) || std::ranges::any_of(row.cells, is_title_of_names);
}

bool is_divided(const TextRow& row) { return row.cells.size() > 1; }

/// Whether the character at which the rows were split is the file's separator. One that only some
/// rows have is part of their names.
bool is_table(std::span<const TextRow> rows) {
  if (rows.empty()) return false;
  const TextRow& first = rows.front();
  const auto divided = std::ranges::count_if(rows, is_divided);
  // R gives the names of its rows no title, so its header of one column has no separator.
  if (!is_divided(first))
    return may_be_header(first) && divided > 0 && divided + 1 == std::ssize(rows);
  // Under a header that names the columns, some rows may end early.
  return divided == std::ssize(rows) ||
         (2 * divided > std::ssize(rows) && std::ranges::any_of(first.cells, is_title_of_names));
}

/// What a BED file or Excel may have above the rows. A header such as #id,name is none of these.
bool is_remark(std::string_view line) {
  return line.starts_with("# ") || line.starts_with("track ") || line.starts_with("browser ") ||
         line.starts_with("sep=") ||
         (line.starts_with('#') && line.find_first_of("\t,;") == std::string_view::npos &&
          !line.starts_with("#N/A"));
}

void drop_leading_remarks(std::string& lines) {
  std::size_t at = 0;
  while (at < lines.size()) {
    const std::string_view line = std::string_view(lines).substr(at, lines.find('\n', at) - at);
    if (!line.empty() && !is_remark(line)) break;
    at += line.size() + 1;
  }
  lines.erase(0, at);
}

}  // namespace

NameTable::NameTable(const Path& path, Task& task)
    : file_name_(path.filename().string()),
      is_bed_(lower_case(file_name_).find(".bed") != std::string::npos) {
  task.inputs().add(path);
  within({path.string(), {}}, [&] {
    TextSource source(open_regular_file(path));
    // A last line without a line feed comes alone, and a short file's separator depends on it too.
    std::string text = source.lines(kPieceSize);
    text += source.lines(kPieceSize);
    for (; !text.empty(); text = source.lines(kPieceSize)) add_piece(std::move(text), task);
  });
  may_have_header_ = !first_rows_.empty() && may_be_header(first_rows_.front());
}

void NameTable::add_piece(std::string text, Task& task) {
  task.check_cancelled();
  if (first_rows_.empty()) {
    drop_leading_remarks(text);
    choose_separator(text, task.summary());
  }
  const std::vector<TextRow> rows = split_rows(text, separator_);
  for (const TextRow& row : rows) {
    if (first_rows_.size() < 2) first_rows_.push_back(row);
    for (std::size_t i = width_; i < row.cells.size(); ++i)
      width_ = row.cells[i].empty() ? width_ : i + 1;
  }
  if (width_ > kMostColumns)
    throw Error(Code::Limit, "is past the limit of 1,000 columns",
                "Give a file with a line for each name");
  if (!rows.empty()) spill(rows, task);
  check_axes({lines_});
}

void NameTable::spill(const std::vector<TextRow>& rows, Task& task) {
  std::string cells;
  std::vector<std::size_t> starts{0};
  for (std::size_t column = 0; column < width_; ++column) {
    for (const TextRow& row : rows) cells.append(row.cell(column)).push_back('\0');
    starts.push_back(cells.size());
  }
  const auto space = task.runtime().scratch().allocate(cells.size());
  space->write(0, text_bytes(cells));
  Piece piece{lines_, std::ssize(rows), {}};
  for (std::size_t column = 0; column < width_; ++column)
    piece.columns.push_back(
        space->extent().part(starts[column], starts[column + 1] - starts[column]));
  lines_ += piece.lines;
  pieces_->push_back(std::move(piece));
}

void NameTable::choose_separator(const std::string& text, Summary& summary) {
  std::optional<char> below_header;
  std::optional<char> in_some_rows;
  // A bar is too common in names, such as TP53|7157, to count.
  for (const char separator : {'\t', ',', ';'}) {
    if (text.find(separator) == std::string::npos) continue;
    const std::vector<TextRow> rows = split_rows(text, separator);
    if (is_table(rows)) {
      if (is_divided(rows.front())) {
        separator_ = separator;
        return;
      }
      // It may yet be a decimal comma, under a header that semicolons divide.
      below_header = below_header.value_or(separator);
    }
    if (!in_some_rows && std::ranges::any_of(rows, is_divided)) in_some_rows = separator;
  }
  separator_ = below_header.value_or(is_bed_ ? ' ' : '\t');
  if (separator_ == '\t' && in_some_rows.value_or('\t') != '\t') {
    summary.info(Code::Interpreted, file_name_,
                 fmt::format("only some lines have a '{}', so it is read as part of their names",
                             *in_some_rows));
  }
}

std::vector<NameTable::Column> NameTable::columns(Index rows, bool of_cells) const {
  const bool has_header = lines_ > rows;
  const TextRow first = rows > 0 ? first_rows_.at(has_header ? 1 : 0) : TextRow{};
  TextRow titles = has_header ? first_rows_.front() : TextRow{};
  // R gives the names of its rows no title, and pandas an empty one.
  if (has_header && titles.cells.size() + 1 == width_)
    titles.cells.insert(titles.cells.begin(), "");
  const bool is_numbered = has_header && width_ > 1 && titles.cell(0).empty() &&
                           (first.cell(0) == "0" || first.cell(0) == "1");
  std::vector<Column> all;
  for (std::size_t i = is_numbered ? 1 : 0; i < width_; ++i)
    all.push_back({titles.cell(i), first.cell(i), texts_in(i, rows), separator_ == ';'});
  const auto named = std::ranges::find_if(all, [&](const Column& column) {
    return of_cells ? names::is_cell_title(column.title) : is_gene_title(column.title);
  });
  if (named != all.end() && !is_column_title(all.front().title))
    std::rotate(all.begin(), named, named + 1);
  return all;
}

ArrayPtr NameTable::texts_in(std::size_t column, Index rows) const {
  const auto read = [pieces = pieces_, skipped = lines_ - rows, column](const Box& box) {
    std::vector<std::string> cells;
    const Index begin = box.start[0] + skipped;
    for (auto after = std::ranges::upper_bound(*pieces, begin, {}, &Piece::first_line);
         std::ssize(cells) < box.count[0]; ++after) {
      const Piece& piece = *(after - 1);
      const std::string text = column < piece.columns.size()
                                   ? std::string(as_text(piece.columns[column].read_all()))
                                   : std::string(piece.lines, '\0');
      std::size_t at = 0;
      for (Index line = piece.first_line; at < text.size() && std::ssize(cells) < box.count[0];
           ++line) {
        const std::string_view cell(text.data() + at);
        if (line >= begin) cells.emplace_back(cell);
        at += cell.size() + 1;
      }
    }
    return Values(std::move(cells));
  };
  return computed(DType::String, {rows}, {}, read);
}

}  // namespace adata::tenx
