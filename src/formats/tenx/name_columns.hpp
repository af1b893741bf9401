#pragma once

#include "adata/element.hpp"
#include "formats/tenx/name_table.hpp"

// What the columns of a file of names mean.
namespace adata::tenx {

using NameColumns = std::vector<NameTable::Column>;

/// The first column names the cells, and the others get the types that their values show.
Table cell_table(NameColumns columns);

/// The first is the ids, or else the symbols. Peaks and junctions get ids such as chr1:100-700.
Mapping feature_columns(NameColumns columns, bool is_bed);

ArrayPtr joined_texts(const ArrayPtr& first, const std::string& separator, const ArrayPtr& second);

}  // namespace adata::tenx
