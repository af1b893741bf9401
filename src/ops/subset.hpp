#pragma once

#include "adata/reshape.hpp"

// The parts of subsetting that other operations use too.
namespace adata {

/// An AlignedChange's work: `selected` along each of the axes. What has no rows is reported as left
/// out, and gives Null.
Element select_aligned(const std::string& path, Element element, const std::vector<Axis>& axes,
                       const Selection& selection, Task& task);

void drop_unused_categories(Dataset& dataset, Axis axis, Task& task);

inline std::string side_of(Axis axis) { return axis == Axis::Rows ? "obs" : "var"; }

}  // namespace adata
