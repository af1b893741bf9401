#pragma once

#include "adata/reshape.hpp"
#include "adata/selection.hpp"

namespace adata {

/// The axis that the inputs of a concatenation share.
struct JoinedNames {
  ArrayPtr names;
  /// For each input, where it has those names.
  std::vector<Selection> positions;
  /// How many names are in some inputs but not in all.
  Index partial = 0;
};

/// As pandas joins: an inner join has the first input's order, and an outer one is sorted unless
/// all inputs agree. Names may repeat only if they do. `side` names the axis in errors.
JoinedNames join_names(const std::vector<ConcatInput>& inputs, Join join, const std::string& side);

}  // namespace adata
