#pragma once

#include "adata/array.hpp"

namespace adata {

/// The same matrix, with the promise that its rows resemble each other column by column, as the
/// calls of reads on one reference do. A store may choose its chunks by that.
ArrayPtr with_alike_rows(ArrayPtr matrix);

bool has_alike_rows(const Array& array);

}  // namespace adata
