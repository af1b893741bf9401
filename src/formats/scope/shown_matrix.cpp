#include "adata/formats/scope/shown_matrix.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>

#include "adata/base/error.hpp"
#include "adata/formats/loom/main_matrix.hpp"
#include "adata/formats/loom/name_positions.hpp"
#include "adata/model/array_views.hpp"
#include "adata/model/columns.hpp"
#include "adata/model/compare.hpp"
#include "adata/model/sparse_views.hpp"

namespace adata::scope {
namespace {

constexpr const char* kLowestValues = "lowest_values";

/// Ends a scan that has its answer.
struct FoundLowValue {};

bool has_values_below_minus_one(const Element& matrix, Context& context) {
  constexpr std::array kNeverNegative{DType::Bool, DType::UInt8, DType::UInt16, DType::UInt32,
                                      DType::UInt64};
  if (std::ranges::count(kNeverNegative, dtype_of(matrix).value()) > 0) return false;
  const auto* stored = matrix.as<SparsePtr>();
  const SparsePtr entries = stored != nullptr ? *stored : as_sparse(matrix, Axis::Rows);
  try {
    scan(*entries->open(context), entries->lines(), context, [](SparseBlock block) {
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
std::vector<double> lowest_values(const Element& matrix, const Selection& cells, Context& context) {
  const SparsePtr rows = as_sparse(selected(matrix, Axis::Rows, cells, context), Axis::Rows);
  const SparseBlock block = cast(rows, DType::Float64)->open(context)->read_all({0, cells.size()});
  std::vector<double> lowest(cells.size());
  for (Index cell = 0; cell < cells.size(); ++cell) {
    for (Index entry = block.offsets[cell]; entry < block.offsets[cell + 1]; ++entry)
      lowest[cell] = std::min(lowest[cell], block.values.as<double>()[entry]);
  }
  return lowest;
}

/// Removing cells or genes lowers no cell's lowest value, and scaling lowers nearly all. Without a
/// record of them, or with all its cells gone, nothing says that X has changed.
bool was_lowered(const Dataset& dataset, const Mapping& record, Context& context) {
  const Element* names = find_at(record, {kLowestValues, "cells"});
  const Element* values = find_at(record, {kLowestValues, "values"});
  if (names == nullptr || values == nullptr || !as_plain_array(*names) ||
      dtype_of(*values) != DType::Float64 || shape_of(*names) != shape_of(*values))
    return false;
  const Values recorded = as_plain_array(*values)->read_all();
  const loom::NamePositions position_of(dataset.obs.index);
  std::map<std::int32_t, double> before;
  Index row = 0;
  for (const std::string& name : read_texts(*names))
    before[position_of(name)] = recorded.as<double>()[row++];
  before.erase(Selection::kGap);
  if (before.empty()) return false;

  std::vector<std::int32_t> cells;
  cells.reserve(before.size());
  for (const auto& cell : before) cells.push_back(cell.first);
  const std::vector<double> now = lowest_values(*dataset.x, {cells, dataset.obs.length()}, context);
  // As float32, which is what scanpy may have made of the matrix.
  return !std::ranges::equal(now, before, [](double lowest, const auto& cell) {
    return static_cast<float>(lowest) >= static_cast<float>(cell.second);
  });
}

Error scaled_x(const Dataset& dataset, Context& context) {
  std::vector<std::string> fitting;
  for (const auto& [name, matrix] : loom::other_matrices(dataset)) {
    if (is_real_matrix(matrix) && !has_values_below_minus_one(matrix, context))
      fitting.push_back(name);
  }
  return {{{}, "X"},
          "has values below -1, as scaled data does, and SCope's log transform makes them NaN",
          fmt::format("{}, or --layer {} to write it anyway",
                      fitting.empty() ? "No layer or raw would do: add one with the counts"
                                      : "Pass --layer one of: " + list_names(fitting),
                      dataset.layers.contains("X") ? "matrix" : "X")};
}

/// Reading puts the layer `spliced` in the place of the main matrix, which becomes a layer.
bool x_displaced_the_main_matrix(const Dataset& dataset, Context& context) {
  const Element* spliced = dataset.layers.find("spliced");
  return spliced != nullptr && dataset.layers.contains("matrix") &&
         same_values(*dataset.x, *spliced, context);
}

}  // namespace

void record_lowest_values(const Dataset& dataset, Mapping& record, Context& context) {
  constexpr Index kCells = 24;
  const Index count = std::min(kCells, dataset.obs.length());
  if (count == 0 || !dataset.x || !is_real_matrix(*dataset.x)) return;
  const Selection cells = Selection::of_range({0, count}, dataset.obs.length());
  const auto read = [x = *dataset.x, cells, &context](const Box& box) {
    return in_memory(Values::of(DType::Float64, lowest_values(x, cells, context)))->read(box);
  };
  record.set(kLowestValues,
             Mapping{{"cells", selected(to_text(dataset.obs.index), Axis::Rows, cells, context)},
                     {"values", computed(DType::Float64, {count}, {count}, read)}});
}

std::string layer_to_show(const Dataset& dataset, const Mapping* record,
                          const WriteOptions& options, Context& context) {
  if (!options.layer.empty() || options.x_was_chosen || !dataset.x || !is_real_matrix(*dataset.x))
    return options.layer;
  if (record != nullptr && x_displaced_the_main_matrix(dataset, context)) return "matrix";
  if (!has_values_below_minus_one(*dataset.x, context)) return {};
  if (record == nullptr || was_lowered(dataset, *record, context)) throw scaled_x(dataset, context);
  context.report().warn("X",
                        "has values below -1, which SCope's log transform makes NaN; it is "
                        "written as it is, since it came from a SCope loom");
  return {};
}

}  // namespace adata::scope
