
#include <algorithm>

#include "adata/selection.hpp"
#include "adata/views.hpp"
#include "api/element_path.hpp"
#include "api/export/writers.hpp"
#include "core/text.hpp"
#include "formats/format.hpp"
#include "model/columns.hpp"

namespace adata {
namespace {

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

/// The paths in a Dataset to which an element that a reader names may have been bound. None if the
/// name does not tell, as that of a file in a folder does not.
std::vector<std::vector<std::string>> places_of(const std::string& element) {
  std::vector<std::string> steps = steps_in(element);
  if (steps.empty()) return {{"uns"}};
  if (steps.front() == "X" || slots_of(Dataset{.raw = Raw()}).contains(steps.front()))
    return {steps};
  std::vector<std::vector<std::string>> places;
  for (const Format* format : all_formats()) {
    if (format->slots_read_from == nullptr) continue;
    for (const std::string& slot : format->slots_read_from(steps.front())) {
      places.push_back(steps);
      places.back().front() = slot;
    }
  }
  return places;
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

Sheet sheet_at(const Dataset& dataset, const std::string& path, Task& task) {
  Element element = element_at(dataset, path);
  if (const auto* table = element.as<Table>()) return {path, *table};
  const Shape shape = shape_of(element).value_or(Shape());
  const auto* records = element.as<Records>();
  if (element.as<WideSparse>() != nullptr)
    throw Error(Code::Limit, "has too many columns for a table", "Export it as sparse");
  if (shape.empty() || shape.size() > (records != nullptr ? 1 : 2))
    throw Error(Code::WrongType,
                "is " + std::string(describe_kind(element)) + " without rows and columns",
                "Export one of its members, or export it as an array");
  const std::vector<std::string> steps = steps_in(path);
  const Table* rows = axis_of_rows(dataset, steps);
  Sheet sheet{path, rows != nullptr ? Table{rows->index_name, rows->index}
                                    : Table{"", positions_as_names(shape[0])}};
  if (records != nullptr) {
    for (const auto& [name, field] : records->fields) sheet.table.columns.set(name, field);
  } else if (shape.size() == 1) {
    sheet.table.columns.set(steps.back(), std::move(element));
  } else {
    const Table* columns = axis_of_columns(dataset, steps);
    const auto* sparse = element.as<SparsePtr>();
    sheet.matrix =
        sparse != nullptr
            ? densified(merged(reoriented(*sparse, Axis::Rows), {{}, path}, task.summary()), task)
            : as_plain_array(element);
    sheet.matrix_columns = columns != nullptr ? columns->index : positions_as_names(shape[1]);
  }
  return sheet;
}

Element head_of(const Element& element, Index rows, Task& task) {
  const Shape shape = shape_of(element).value_or(Shape());
  if (shape.empty() || rows >= shape[0]) return element;
  return selected(element, Axis::Rows, Selection::of_range({0, rows}, shape[0]), task);
}

void pass_on_notes(const Summary& reading, const std::string& path,
                   const std::vector<std::string>& columns, Summary& summary) {
  const std::vector<std::string> wanted = steps_in(path);
  const auto bears_on_it = [&](const std::vector<std::string>& place) {
    const auto [rest, rest_wanted] = std::ranges::mismatch(place, wanted);
    if (rest == place.end()) return true;
    return rest_wanted == wanted.end() &&
           (columns.empty() || std::ranges::count(columns, *rest) > 0);
  };
  for (const Note& note : reading.notes()) {
    const auto places = places_of(note.element);
    if (!places.empty() && std::ranges::none_of(places, bears_on_it)) continue;
    if (note.kind == Note::Kind::Warning || note.kind == Note::Kind::LeftOut) summary.add(note);
  }
}

}  // namespace adata
