#include "formats/loom/scope/shown_matrix.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>

#include "adata/error.hpp"
#include "adata/views.hpp"
#include "core/text.hpp"
#include "formats/loom/write/main_matrix.hpp"
#include "formats/names.hpp"
#include "model/algorithms/compare.hpp"
#include "model/columns.hpp"

namespace adata::scope {
namespace {

constexpr const char* kLowestValues = "lowest_values";

/// Ends a scan that has its answer.
struct FoundLowValue {};

bool has_values_below_minus_one(const Element& matrix, Task& task) {
  constexpr std::array kNeverNegative{DType::Bool, DType::UInt8, DType::UInt16, DType::UInt32,
                                      DType::UInt64};
  if (std::ranges::count(kNeverNegative, dtype_of(matrix).value()) > 0) return false;
  const auto* stored = matrix.as<SparsePtr>();
  const SparsePtr entries = stored != nullptr ? *stored : as_sparse(matrix, Axis::Rows);
  try {
    scan(*entries->open(task), entries->lines(), task, [](SparseBlock block) {
      const Values values = cast(std::move(block.values), DType::Float64);
      if (std::ranges::any_of(values.as<double>(), [](double value) { return value < -1; }))
        throw FoundLowValue();
      return OrderedQueue::Finish();
    });
  } catch (const FoundLowValue&) {
    return true;
  }
  return false;
}

/// For each of these cells, its lowest value, or 0 if none is negative.
std::vector<double> lowest_values(const Element& matrix, const Selection& cells, Task& task) {
  const SparsePtr rows = as_sparse(selected(matrix, Axis::Rows, cells, task), Axis::Rows);
  const SparseBlock block = cast(rows, DType::Float64)->open(task)->read_all({0, cells.size()});
  std::vector<double> lowest(cells.size());
  for (Index cell = 0; cell < cells.size(); ++cell) {
    for (Index entry = block.offsets[cell]; entry < block.offsets[cell + 1]; ++entry)
      lowest[cell] = std::min(lowest[cell], block.values.as<double>()[entry]);
  }
  return lowest;
}

/// Removing cells or genes lowers no cell's lowest value, and scaling lowers nearly all. Without a
/// record of them, or with all its cells gone, nothing says that X has changed.
bool was_lowered(const Dataset& dataset, const Mapping& record, Task& task) {
  const Element* names = find_at(record, {kLowestValues, "cells"});
  const Element* values = find_at(record, {kLowestValues, "values"});
  if (names == nullptr || values == nullptr || !as_plain_array(*names) ||
      dtype_of(*values) != DType::Float64 || shape_of(*names) != shape_of(*values))
    return false;
  const Values recorded = as_plain_array(*values)->read_all();
  const names::Positions position_of(dataset.obs.index);
  std::map<std::int32_t, double> before;
  Index row = 0;
  for (const std::string& name : read_texts(*names))
    before[position_of(name)] = recorded.as<double>()[row++];
  before.erase(Selection::kGap);
  if (before.empty()) return false;

  std::vector<std::int32_t> cells;
  cells.reserve(before.size());
  for (const auto& cell : before) cells.push_back(cell.first);
  const std::vector<double> now = lowest_values(*dataset.x, {cells, dataset.obs.length()}, task);
  // As float32, which is what scanpy may have made of the matrix.
  return !std::ranges::equal(now, before, [](double lowest, const auto& cell) {
    return static_cast<float>(lowest) >= static_cast<float>(cell.second);
  });
}

Error scaled_x(const Dataset& dataset, Task& task) {
  std::vector<std::string> fitting;
  for (const auto& [name, matrix] : loom::other_matrices(dataset)) {
    if (is_real_matrix(matrix) && !has_values_below_minus_one(matrix, task))
      fitting.push_back(name);
  }
  return {Code::Viewer,
          {{}, "X"},
          "has values below -1, as scaled data does, and SCope's log transform makes them NaN",
          fmt::format("{}, or [[layer={}]] to write it anyway",
                      fitting.empty() ? "No layer or raw would do: add one with the counts"
                                      : "Pass [[layer]] one of: " + list_names(fitting),
                      dataset.layers.contains("X") ? "matrix" : "X")};
}

/// Reading puts the layer `spliced` in the place of the main matrix, which becomes a layer.
bool x_displaced_the_main_matrix(const Dataset& dataset, Task& task) {
  const Element* spliced = dataset.layers.find("spliced");
  return spliced != nullptr && dataset.layers.contains("matrix") &&
         same_values(*dataset.x, *spliced, task);
}

}  // namespace

void record_lowest_values(const Dataset& dataset, Mapping& record, Task& task) {
  constexpr Index kCells = 24;
  const Index count = std::min(kCells, dataset.obs.length());
  if (count == 0 || !dataset.x || !is_real_matrix(*dataset.x)) return;
  const Selection cells = Selection::of_range({0, count}, dataset.obs.length());
  const auto read = [x = *dataset.x, cells, kept = task.kept()](const Box& box) {
    return in_memory(Values::of(DType::Float64, lowest_values(x, cells, *kept)))->read(box);
  };
  record.set(kLowestValues,
             Mapping{{"cells", selected(to_text(dataset.obs.index), Axis::Rows, cells, task)},
                     {"values", computed(DType::Float64, {count}, {count}, read)}});
}

std::string layer_to_show(const Dataset& dataset, const Mapping* record,
                          const WriteOptions& options, Task& task) {
  if (!options.loom.layer.empty() || options.scope.accept_any_x || !dataset.x ||
      !is_real_matrix(*dataset.x))
    return options.loom.layer;
  if (record != nullptr && x_displaced_the_main_matrix(dataset, task)) return "matrix";
  if (!has_values_below_minus_one(*dataset.x, task)) return {};
  if (record == nullptr || was_lowered(dataset, *record, task)) throw scaled_x(dataset, task);
  task.summary().warn(Code::Viewer, "X",
                      "has values below -1, which SCope's log transform makes NaN; it is "
                      "written as it is, since it came from a SCope loom");
  return {};
}

}  // namespace adata::scope
