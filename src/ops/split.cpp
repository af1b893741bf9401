#include "ops/split.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "adata/views.hpp"
#include "core/text.hpp"
#include "formats/modalities.hpp"
#include "model/columns.hpp"
#include "model/views/dealt.hpp"
#include "ops/query.hpp"
#include "ops/shared.hpp"

namespace adata {

Partition::Partition(Dataset dataset, Axis axis, const std::string& column, Index least_size,
                     Task& task)
    : dataset_(std::move(dataset)),
      axis_(axis),
      task_(task),
      order_(find_groups(column, least_size)) {
  if (axis != Axis::Rows) return;
  if (const auto features = ReadFeatures::take_from(dataset_, task))
    features_ = features->of(order_, task);
}

Selection Partition::find_groups(const std::string& column, Index least_size) {
  constexpr std::size_t kMostGroups = 10'000;
  const Origin origin{{}, join_path(side_of(axis_), column)};
  const Element values =
      column_named(with_modality_columns(dataset_, axis_, task_), column, side_of(axis_));
  if (shape_of(values).value_or(Shape()).size() != 1 || values.as<Records>() != nullptr)
    throw Error(Code::WrongType, origin, "is no column of labels", "Choose another");
  // A categorical is grouped by its codes, which spares a string for each row.
  const auto* categorical = values.as<Categorical>();
  const Categorical labels =
      categorical != nullptr ? *categorical : categorical_of(read_texts(values));
  std::vector<std::string> names = read_texts(labels.categories);
  names.insert(names.begin(), "");
  std::map<std::string, std::vector<std::int32_t>> members;
  std::vector<std::string> in_order;
  std::vector<std::vector<std::int32_t>*> positions_of(names.size());
  for_each_block(*cast(labels.codes, DType::Int32), [&](Range rows, const Values& codes) {
    auto row = static_cast<std::int32_t>(rows.begin);
    for (const std::int32_t code : codes.as<std::int32_t>()) {
      std::vector<std::int32_t>*& positions = positions_of.at(code + 1);
      if (positions == nullptr) {
        const auto [entry, is_new] = members.try_emplace(names[code + 1]);
        if (is_new) in_order.push_back(entry->first);
        positions = &entry->second;
      }
      positions->push_back(row++);
    }
  });

  std::vector<std::int32_t> order;
  std::vector<std::string> small;
  const auto is_label = [&](const std::string& name) { return members.contains(name); };
  for (const std::string& label : in_order) {
    const std::vector<std::int32_t>& positions = members.at(label);
    const std::string name = label.empty() ? unique_name("NA", is_label) : label;
    if (std::ssize(positions) < least_size) {
      small.push_back(name);
      continue;
    }
    groups_.push_back({name, {std::ssize(order), std::ssize(order) + std::ssize(positions)}});
    order.insert(order.end(), positions.begin(), positions.end());
  }
  if (groups_.empty())
    throw Error(Code::NothingLeft, origin, "has no group that is large enough",
                "Lower [[min_size]]");
  if (groups_.size() > kMostGroups) {
    throw Error(
        Code::Limit, origin,
        fmt::format("has {}, past the limit of 10,000", counted(std::ssize(groups_), "value")),
        "Split by a column of labels");
  }
  if (!small.empty())
    task_.summary().left_out(Code::Excluded, origin.element,
                             "groups under [[min_size]]: " + list_names(small));
  return {std::move(order), labels.codes->length()};
}

/// Stored so that the positions of a group are cheap to read on their own.
Element Partition::sorted(const std::string& path, const Element& element,
                          const std::vector<Axis>& axes) const {
  if (const auto* array = element.as<ArrayPtr>(); array != nullptr && axes.front() == Axis::Columns)
    return permuted(selected(permuted(*array, {1, 0}), Axis::Rows, order_, task_), {1, 0});
  Element all = select_aligned(path, element, axes, order_, task_);
  if (auto* table = all.as<Table>()) {
    // Each part picks its own categories from them.
    for (auto& member : table->columns) {
      if (auto* column = member.value.as<Categorical>())
        column->categories = in_memory(column->categories->read_all());
    }
  }
  if (auto* matrix = all.as<SparsePtr>()) *matrix = opened_once(*matrix);
  if (auto* wide = all.as<WideSparse>()) {
    wide->values = opened_once(wide->values);
    wide->indices = opened_once(wide->indices);
  }
  return all;
}

Element Partition::share_of(const std::string& path, const Element& element,
                            const std::vector<Axis>& axes, std::size_t group) {
  const auto* matrix = element.as<SparsePtr>();
  if (matrix != nullptr && axes == std::vector{other((*matrix)->major())}) {
    if (!dealt_.contains(path)) {
      std::vector<Range> stretches(groups_.size());
      std::ranges::transform(groups_, stretches.begin(), &Group::positions);
      dealt_.emplace(path, dealt(*matrix, order_, stretches));
    }
    return dealt_.at(path)[group];
  }
  if (!sorted_.contains(path)) sorted_.emplace(path, sorted(path, element, axes));
  const Element& all = sorted_.at(path);
  if (all.as<Null>() != nullptr) return all;
  return select_aligned(path, all, axes,
                        Selection::of_range(groups_[group].positions, order_.size()), task_);
}

Dataset Partition::part(std::size_t group) {
  Dataset part = with_aligned(
      dataset_, axis_,
      [&](const std::string& path, const Element& element, const std::vector<Axis>& axes) {
        return share_of(path, element, axes, group);
      });
  if (!part.modalities.empty()) {
    std::vector<std::int32_t> positions;
    for (Index i = groups_[group].positions.begin; i < groups_[group].positions.end; ++i)
      positions.push_back(order_[i]);
    select_in_modalities(part, axis_, {std::move(positions), order_.source_length()}, task_);
  }
  drop_unused_categories(part, axis_, task_);
  if (features_)
    features_->of(Selection::of_range(groups_[group].positions, order_.size()), task_)
        .put_into(part, task_);
  return part;
}

}  // namespace adata
