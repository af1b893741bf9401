#include "adata/selection.hpp"

#include <cmath>
#include <map>
#include <numeric>

#include "core/text.hpp"
#include "model/columns.hpp"
#include "model/views/spilled.hpp"
#include "model/views/stacked.hpp"

namespace adata {
namespace {

Nullable select_nullable(const Nullable& column, Axis axis, const Selection& selection,
                         Task& task) {
  return {selected(column.values, axis, selection, task),
          selected(column.missing, axis, selection, task, one_value(DType::Bool, 1)),
          column.string_dtype};
}

WideSparse select_wide(WideSparse matrix, Axis axis, const Selection& selection) {
  if (axis != matrix.major) throw Unsupported("its long side cannot be cut");
  matrix.shape[axis == Axis::Rows ? 0 : 1] = selection.size();
  for (SparsePtr* part : {&matrix.values, &matrix.indices})
    *part = selected(*part, Axis::Rows, selection);
  return matrix;
}

Element select_array(const ArrayPtr& array, Axis axis, const Selection& selection, Task& task) {
  const DType dtype = array->dtype();
  if (!selection.has_gaps()) return selected(array, axis, selection, task);
  if (array->rank() == 1 && !is_float(dtype) && !is_complex(dtype))
    return select_nullable(as_nullable(array), axis, selection, task);
  if (dtype == DType::String) return selected(array, axis, selection, task);
  const DType wide = !is_float(dtype) && is_real(dtype) ? DType::Float64
                     : dtype == DType::Float16          ? DType::Float32
                                                        : dtype;
  return selected(widened(array, wide), axis, selection, task, one_value(wide, NAN));
}

std::pair<Selection, Selection> in_two_steps(const Selection& all, Index pile) {
  constexpr std::int32_t kUnplaced = -2;
  std::vector<std::int32_t> place(all.source_length(), Selection::kGap);
  std::vector<std::int32_t> next(ceil_div(all.source_length(), pile) + 1);
  for (Index i = 0; i < all.size(); ++i) {
    if (all[i] != Selection::kGap && std::exchange(place[all[i]], kUnplaced) != kUnplaced)
      ++next[all[i] / pile];
  }
  std::exclusive_scan(next.begin(), next.end(), next.begin(), 0);

  std::vector<std::int32_t> distinct(next.back());
  std::vector<std::int32_t> order(all.size(), Selection::kGap);
  for (Index i = 0; i < all.size(); ++i) {
    if (all[i] == Selection::kGap) continue;
    std::int32_t& own = place[all[i]];
    if (own == kUnplaced) own = next[all[i] / pile]++;
    distinct[own] = all[i];
    order[i] = own;
  }
  return {Selection(std::move(distinct), all.source_length()),
          Selection(std::move(order), next.back())};
}

}  // namespace

struct Selection::TwoSteps {
  Once<std::pair<Selection, Selection>> sorted;
  Once<std::pair<Selection, Selection>> piled;
};

Selection::Selection(std::vector<std::int32_t> positions, Index source_length)
    : two_steps_(std::make_shared<TwoSteps>()), source_length_(source_length) {
  std::int32_t last = kGap;
  for (const std::int32_t position : positions) {
    require(position >= kGap && position < source_length, "positions within the source");
    if (position == kGap) {
      has_gaps_ = true;
    } else if (position <= std::exchange(last, position)) {
      ascends_ = false;
    }
  }
  if (has_gaps_ || !ascends_ || std::ssize(positions) != source_length)
    positions_ = std::make_shared<const std::vector<std::int32_t>>(std::move(positions));
}

Selection Selection::of_range(Range range, Index source_length) {
  std::vector<std::int32_t> positions;
  positions.reserve(range.size());
  for (Index i = range.begin; i < range.end; ++i)
    positions.push_back(i >= 0 && i < source_length ? static_cast<std::int32_t>(i) : kGap);
  return {std::move(positions), source_length};
}

Selection Selection::of_flags(const std::vector<std::uint8_t>& keep) {
  std::vector<std::int32_t> positions;
  for (std::int32_t i = 0; i < std::ssize(keep); ++i) {
    if (keep[i] != 0) positions.push_back(i);
  }
  return {std::move(positions), std::ssize(keep)};
}

std::pair<Selection, Selection> Selection::sorted_then_ordered() const {
  return two_steps_->sorted.get([this] { return in_two_steps(*this, 1); });
}

std::pair<Selection, Selection> Selection::piled_then_ordered() const {
  return two_steps_->piled.get([this] { return in_two_steps(*this, kPile); });
}

Table selected(const Table& table, const Selection& rows, Task& task) {
  Table result = table;
  result.index = selected(table.index, Axis::Rows, rows, task);
  for (auto& [name, column] : result.columns) column = selected(column, Axis::Rows, rows, task);
  if (rows.is_everything()) return result;
  for (const auto& member : std::exchange(result.unlisted, {}))
    task.summary().left_out(
        Code::NoPlace, member.name,
        "it is stored in a dataframe but is no column, so its rows are unknown");
  return result;
}

Element selected(const Element& element, Axis axis, const Selection& selection, Task& task) {
  if (selection.is_everything()) return element;
  const Overloaded select{
      [&](const ArrayPtr& array) { return select_array(array, axis, selection, task); },
      [&](const SparsePtr& matrix) -> Element { return selected(matrix, axis, selection); },
      [&](const WideSparse& matrix) -> Element { return select_wide(matrix, axis, selection); },
      [&](const Nullable& column) -> Element {
        return select_nullable(column, axis, selection, task);
      },
      [&](const Table& table) -> Element { return selected(table, selection, task); },
      [&](const Categorical& column) -> Element {
        return Categorical{
            selected(column.codes, axis, selection, task, one_value(column.codes->dtype(), -1)),
            column.categories, column.ordered};
      },
      [&](const Records& records) -> Element {
        if (selection.has_gaps()) throw Unsupported("a record array cannot have missing rows");
        Records result = records;
        result.shape.at(axis == Axis::Rows ? 0 : 1) = selection.size();
        for (auto& field : result.fields)
          field.value = selected(field.value, axis, selection, task);
        return result;
      },
      [&](const auto& /*other*/) -> Element {
        throw Unsupported("the rows of " + std::string(describe_kind(element)) +
                          " cannot be chosen");
      }};
  return std::visit(select, element);
}

Dataset with_aligned(Dataset dataset, Axis axis, const AlignedChange& change) {
  std::map<std::pair<const void*, std::vector<Axis>>, std::pair<Element, Element>> done;
  const auto apply = [&](const std::string& path, Element& element, const std::vector<Axis>& axes) {
    const void* identity = identity_of(element);
    if (const auto known = done.find({identity, axes}); known != done.end()) {
      element = known->second.second;
      return;
    }
    Element changed = change(path, element, axes);
    // The original is kept alive, so that nothing else can take its address.
    if (identity != nullptr) done.insert({{identity, axes}, {element, changed}});
    element = std::move(changed);
  };
  const auto apply_to_slot = [&](const std::string& slot, Mapping& members,
                                 const std::vector<Axis>& axes) {
    for (auto& [name, member] : std::exchange(members, {})) {
      apply(join_path(slot, name), member, axes);
      if (member.as<Null>() == nullptr) members.set(name, std::move(member));
    }
  };

  const bool cells = axis == Axis::Rows;
  const std::string side = cells ? "obs" : "var";
  Table& table = cells ? dataset.obs : dataset.var;
  table = std::get<Table>(change(side, table, {Axis::Rows}));
  if (dataset.x) apply("X", *dataset.x, {axis});
  apply_to_slot("layers", dataset.layers, {axis});
  apply_to_slot(side + "m", cells ? dataset.obsm : dataset.varm, {Axis::Rows});
  apply_to_slot(side + "p", cells ? dataset.obsp : dataset.varp, {Axis::Rows, Axis::Columns});
  if (cells && dataset.raw && dataset.raw->x) apply("raw/X", *dataset.raw->x, {axis});
  return dataset;
}

}  // namespace adata
