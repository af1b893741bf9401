#pragma once

#include "adata/error.hpp"
#include "adata/sparse.hpp"

namespace adata::tenx {

struct MarketHeader {
  /// Int32 for "integer" and "pattern", else Float64.
  DType dtype;
  Shape shape;
  /// Whether it lists every value, zeros too, and no positions.
  bool is_array;
  Index entries;
  /// On each line: none in a pattern, and three in the Velocyto output of older STARsolo.
  int values_per_entry;
};

bool is_matrix_market(const Path& path);

/// Of a general matrix.
MarketHeader read_market_header(const Path& path);

/// CSR of the entries' `which`th values, with the file's axis `cells` as its rows. Repeated entries
/// add up.
///
/// Unless `lazily`, the file is parsed now, into scratch space, so that values which the header's
/// type cannot hold get a wider one.
SparsePtr read_market_matrix(const Path& path, int which, Axis cells, bool lazily, Task& task);

}  // namespace adata::tenx
