#pragma once

#include "adata/reshape.hpp"
#include "adata/selection.hpp"

namespace adata {

/// For each of the target's cells, its position among the cells of all sources one after another,
/// or a gap. It reports how many matched by which rule, and throws if none does or if a barcode's
/// sample is in doubt.
Selection match_cells(const Table& obs, const std::vector<AttachSource>& sources,
                      const std::string& sample_column, Summary& summary);

}  // namespace adata
