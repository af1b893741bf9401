#pragma once

#include "adata/element.hpp"

namespace adata {

/// A column of a text table with the type that its values show: int64, float64, bool, a categorical
/// if texts repeat, or else the text itself. Numbers of which some are missing are float64 with
/// NaN. Labels such as 007 stay text. Reads the column.
Element typed_column(const ArrayPtr& texts, bool decimal_commas = false);

}  // namespace adata
