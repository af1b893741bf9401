#include "adata/ops/split.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "adata/model/array_views.hpp"
#include "adata/model/columns.hpp"
#include "adata/model/dealt.hpp"
#include "adata/model/sparse_views.hpp"
#include "adata/ops/subset.hpp"

namespace adata {

Partition::Partition(Dataset dataset, Axis axis, const std::string& column, Index least_size,
                     Context& context)
    : dataset_(std::move(dataset)),
      axis_(axis),
      context_(context),
      order_(find_groups(column, least_size)) {}

Selection Partition::find_groups(const std::string& column, Index least_size) {
  constexpr std::size_t kMostGroups = 10'000;
  const Origin origin{{}, join_path(side_of(axis_), column)};
  const Element values =
      column_named(axis_ == Axis::Rows ? dataset_.obs : dataset_.var, column, side_of(axis_));
  if (!as_plain_array(values) || shape_of(values).value().size() != 1)
    throw Error(origin, "is no column of labels", "Choose another");
  const std::vector<std::string> labels = read_texts(values);
  Named<std::vector<std::int32_t>> members;
  for (std::int32_t i = 0; i < std::ssize(labels); ++i) {
    std::vector<std::int32_t>* known = members.find(labels[i]);
    (known != nullptr ? *known : members.set(labels[i], {})).push_back(i);
  }

  std::vector<std::int32_t> order;
  std::vector<std::string> small;
  for (const auto& [label, positions] : members) {
    const std::string name = label.empty() ? members.free_name("NA") : label;
    if (std::ssize(positions) < least_size) {
      small.push_back(name);
      continue;
    }
    groups_.push_back({name, {std::ssize(order), std::ssize(order) + std::ssize(positions)}});
    order.insert(order.end(), positions.begin(), positions.end());
  }
  if (groups_.empty()) throw Error(origin, "has no group that is large enough", "Lower --min-size");
  if (groups_.size() > kMostGroups) {
    throw Error(
        origin,
        fmt::format("has {}, past the limit of 10,000", counted(std::ssize(groups_), "value")),
        "Split by a column of labels");
  }
  if (!small.empty())
    context_.report().left_out(origin.element, "groups under --min-size: " + list_names(small));
  return {std::move(order), std::ssize(labels)};
}

/// Stored so that the positions of a group are cheap to read on their own.
Element Partition::sorted(const std::string& path, const Element& element,
                          const std::vector<Axis>& axes) const {
  if (const auto* array = element.as<ArrayPtr>(); array != nullptr && axes.front() == Axis::Columns)
    return permuted(selected(permuted(*array, {1, 0}), Axis::Rows, order_, context_), {1, 0});
  Element all = select_aligned(path, element, axes, order_, context_);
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
                        Selection::of_range(groups_[group].positions, order_.size()), context_);
}

Dataset Partition::part(std::size_t group) {
  Dataset part = with_aligned(
      dataset_, axis_,
      [&](const std::string& path, const Element& element, const std::vector<Axis>& axes) {
        return share_of(path, element, axes, group);
      });
  drop_unused_categories(part, axis_, context_);
  return part;
}

}  // namespace adata
