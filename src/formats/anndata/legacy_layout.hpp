#pragma once

#include "adata/dataset.hpp"
#include "store/node.hpp"

// Where anndata kept things before 0.7, and how it moves them when it reads such a file.
namespace adata::anndata {

/// The first field is the index.
Table table_from_records(const Records& records);

Mapping mapping_from_records(const Records& records);

/// Makes categoricals of the integer columns that have labels in `uns/<column>_categories`.
void apply_categories_from_uns(Dataset& dataset, const Origin& file);

/// Moves the graphs in `uns/neighbors` to obsp.
void move_neighbour_graphs(Dataset& dataset, Summary& summary);

}  // namespace adata::anndata
