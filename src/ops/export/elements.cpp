#include "adata/formats/text/typed_text.hpp"
#include "adata/model/array_views.hpp"
#include "adata/model/columns.hpp"
#include "adata/model/selection.hpp"
#include "adata/model/sparse_views.hpp"
#include "adata/ops/export/export.hpp"
#include "adata/ops/outline.hpp"

namespace adata {
namespace {

std::vector<std::string> steps_in(const std::string& path) {
  std::vector<std::string> steps = split_trimmed(path, "/");
  std::erase(steps, "");
  return steps;
}

/// Null if the rows are neither cells nor genes.
const Table* axis_of_rows(const Dataset& dataset, const std::vector<std::string>& steps) {
  const std::string& slot = steps.front();
  if (slot == "raw" && dataset.raw)
    return steps.size() > 1 && steps[1] == "X" ? &dataset.obs : &dataset.raw->var;
  if (slot == "X" || slot == "layers" || slot.starts_with("obs")) return &dataset.obs;
  return slot.starts_with("var") ? &dataset.var : nullptr;
}

const Table* axis_of_columns(const Dataset& dataset, const std::vector<std::string>& steps) {
  const std::string& slot = steps.front();
  if (slot == "raw" && dataset.raw && steps.back() == "X") return &dataset.raw->var;
  return slot == "X" || slot == "layers" || slot == "varp" ? &dataset.var
         : slot == "obsp"                                  ? &dataset.obs
                                                           : nullptr;
}

}  // namespace

Element element_at(const Dataset& dataset, const std::string& path) {
  Element element = slots_of(dataset);
  std::string reached;
  for (const std::string& step : steps_in(path)) {
    const auto* table = element.as<Table>();
    const Mapping* members = table != nullptr ? &table->columns : element.as<Mapping>();
    const Element* member = members != nullptr ? members->find(step) : nullptr;
    if (member == nullptr)
      throw no_such_member(reached, step,
                           members != nullptr ? members->names() : std::vector<std::string>());
    element = Element(*member);
    reached = join_path(reached, step);
  }
  return element;
}

Sheet sheet_at(const Dataset& dataset, const std::string& path, Context& context) {
  Element element = element_at(dataset, path);
  if (const auto* table = element.as<Table>()) return {*table};
  const Shape shape = shape_of(element).value_or(Shape());
  const auto* records = element.as<Records>();
  if (shape.empty() || shape.size() > (records != nullptr ? 1 : 2))
    throw Error("is " + std::string(describe_kind(element)) + " without rows and columns",
                "Export one of its members, or export it as an array");
  const std::vector<std::string> steps = steps_in(path);
  const Table* rows = axis_of_rows(dataset, steps);
  Sheet sheet{rows != nullptr ? Table{rows->index_name, rows->index}
                              : Table{"", positions_as_names(shape[0])}};
  if (records != nullptr) {
    for (const auto& [name, field] : records->fields) sheet.table.columns.set(name, field);
  } else if (shape.size() == 1) {
    sheet.table.columns.set(steps.back(), std::move(element));
  } else {
    const Table* columns = axis_of_columns(dataset, steps);
    const auto* sparse = element.as<SparsePtr>();
    sheet.matrix = sparse != nullptr ? densified(reoriented(*sparse, Axis::Rows), context)
                                     : as_plain_array(element);
    sheet.matrix_columns = columns != nullptr ? columns->index : positions_as_names(shape[1]);
  }
  return sheet;
}

Element head_of(const Element& element, Index rows, Context& context) {
  const Shape shape = shape_of(element).value_or(Shape());
  if (shape.empty() || rows >= shape[0]) return element;
  return selected(element, Axis::Rows, Selection::of_range({0, rows}, shape[0]), context);
}

}  // namespace adata
