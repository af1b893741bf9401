#pragma once

#include "adata/selection.hpp"
#include "ops/query.hpp"

namespace adata {

/// A position is kept if it meets whichever of the two are given.
struct AxisFilter {
  /// A file with a name a line.
  Path names;
  std::optional<Query> query;

  bool is_given() const { return !names.empty() || query.has_value(); }
};

struct SubsetOptions {
  AxisFilter obs;
  AxisFilter var;
  /// Cut raw down to the chosen genes too, by name. Otherwise it keeps all of its own.
  bool genes_of_raw = false;
};

/// In the Dataset's own order. An empty result is an error.
Dataset subset(Dataset dataset, const SubsetOptions& options, Task& task);

/// Everything along one axis at these positions, less the categories that none of them has and the
/// colours of those.
Dataset selected(Dataset dataset, Axis axis, const Selection& selection, Task& task);

/// An AlignedChange's work: `selected` along each of the axes. What has no rows is reported as left
/// out, and gives Null.
Element select_aligned(const std::string& path, Element element, const std::vector<Axis>& axes,
                       const Selection& selection, Task& task);

void drop_unused_categories(Dataset& dataset, Axis axis, Task& task);

inline std::string side_of(Axis axis) { return axis == Axis::Rows ? "obs" : "var"; }

}  // namespace adata
