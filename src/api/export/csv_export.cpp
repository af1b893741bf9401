#include <algorithm>

#include "adata/selection.hpp"
#include "adata/views.hpp"
#include "api/export/writers.hpp"
#include "core/text.hpp"
#include "io/text_table.hpp"
#include "model/columns.hpp"
#include "ops/element_path.hpp"

namespace adata {
namespace {

/// Some rows of one or more neighbouring columns, as CSV fields.
struct Fields {
  std::vector<std::string> texts;
  Index width;
};

char separator_for(const Path& output) {
  const std::string name = lower_case(output.string());
  return name.ends_with(".tsv") || name.ends_with(".tsv.gz") ? '\t' : ',';
}

class CsvWriter {
 public:
  CsvWriter(const ExportRequest& request, Summary& summary)
      : verbatim_(request.verbatim),
        separator_(separator_for(request.output.path)),
        summary_(summary) {}

  char separator() const { return separator_; }

  std::string field_of(const std::string& text) const {
    if (verbatim_) return csv_quoted(text);
    if (would_run_as_formula(text))
      summary_.warn(Code::Retyped, "text",
                    "an apostrophe goes before what a spreadsheet would run as a formula; "
                    "[[verbatim]] leaves it out");
    return csv_cell(text);
  }

  Fields read(const Nullable& part, Range rows) const {
    Fields fields{to_text(part.values->read_rows(rows)).strings(),
                  part.values->rank() > 1 ? part.values->shape()[1] : 1};
    const Values missing = part.missing->read_rows(rows);
    for (std::size_t i = 0; i < fields.texts.size(); ++i) {
      if (missing.as<std::uint8_t>()[i] != 0) fields.texts[i].clear();
      if (part.values->dtype() == DType::String) fields.texts[i] = field_of(fields.texts[i]);
    }
    return fields;
  }

  std::string lines(const std::vector<Nullable>& parts, Range rows) const {
    std::vector<Fields> all;
    all.reserve(parts.size());
    for (const Nullable& part : parts) all.push_back(read(part, rows));
    std::string text;
    for (Index row = 0; row < rows.size(); ++row) {
      for (const Fields& fields : all) {
        for (Index i = 0; i < fields.width; ++i)
          (text += fields.texts[row * fields.width + i]) += separator_;
      }
      text.back() = '\n';
    }
    return text;
  }

 private:
  bool verbatim_;
  char separator_;
  Summary& summary_;
};

void choose_columns(Sheet& sheet, const std::vector<std::string>& wanted, Task& task) {
  const std::vector<std::string> names =
      sheet.matrix ? read_texts(sheet.matrix_columns) : sheet.table.columns.names();
  Mapping columns;
  std::vector<std::int32_t> positions;
  for (const std::string& name : wanted) {
    if (std::ranges::count(names, name) == 0) throw no_such_member("", name, names);
    for (std::int32_t i = 0; i < std::ssize(names); ++i) {
      if (names[i] == name) positions.push_back(i);
    }
    if (!sheet.matrix) columns.set(name, *sheet.table.columns.find(name));
  }
  sheet.table.columns = std::move(columns);
  if (!sheet.matrix) return;
  const Selection chosen(std::move(positions), std::ssize(names));
  sheet.matrix = selected(*sheet.matrix, Axis::Columns, chosen, task);
  sheet.matrix_columns = selected(sheet.matrix_columns, Axis::Rows, chosen, task);
}

}  // namespace

void write_csv(Sheet sheet, const ExportRequest& request, const ByteSink& sink, Task& task) {
  if (!request.columns.empty()) choose_columns(sheet, request.columns, task);
  const CsvWriter writer(request, task.summary());
  std::vector<std::string> titles;
  std::vector<Nullable> parts{as_nullable(sheet.table.index)};
  for (const auto& [name, column] : sheet.table.columns) {
    if (shape_of(column).value_or(Shape()).size() == 1 && column.as<Records>() == nullptr) {
      titles.push_back(name);
      parts.push_back(as_nullable(column));
    } else if (request.columns.empty()) {
      task.summary().left_out(Code::NoPlace, join_path(sheet.path, name),
                              "it has no single value in each row");
    } else {
      throw Error(Code::WrongType, "its column " + name + " has no single value in each row",
                  "Choose the others with [[columns]]");
    }
  }
  for (const auto& member : request.columns.empty() ? sheet.table.unlisted : Mapping())
    task.summary().left_out(Code::NoPlace, join_path(sheet.path, member.name),
                            "it is no column of the table");
  if (sheet.matrix) {
    titles = read_texts(sheet.matrix_columns);
    parts.push_back(as_nullable(dense_array(*sheet.matrix, sheet.path, task)));
  }
  std::string header = writer.field_of(sheet.table.index_name);
  for (const std::string& title : titles) (header += writer.separator()) += writer.field_of(title);
  sink(header + '\n');

  constexpr std::size_t kBytesOfAField = 64;
  const Index rows = std::min<Index>(sheet.table.length(), request.head);
  std::size_t row_bytes = kBytesOfAField * (titles.size() + 1);
  for (const Nullable& part : parts) row_bytes += part.values->item_bytes();
  const auto at_once =
      std::max<Index>(static_cast<Index>(task.runtime().slab_bytes() / row_bytes), 1);
  OrderedQueue queue(task);
  for (Index begin = 0; begin < rows; begin += at_once) {
    queue.submit([&, range = Range{begin, std::min(begin + at_once, rows)}] {
      return [&sink, text = writer.lines(parts, range)] { sink(text); };
    });
  }
  queue.drain();
}

}  // namespace adata
