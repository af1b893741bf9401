#pragma once

#include "adata/dataset.hpp"

// Elements that a store could hold, but on which anndata refuses the whole file. Each function
// gives them a form or a place that anndata takes, and reports it.
namespace adata::anndata {

/// Unites repeated categories, and makes a category of NaN a missing value.
void mend_categories(const std::string& path, Categorical& column, Summary& summary);

/// Renames the matrices in `uns/neighbors` that anndata would move to obsp though they do not fit
/// it, and a `uns/neighbors` in which it cannot even look for them.
void rename_unfit_graphs(Dataset& dataset, Summary& summary);

/// Does that, and moves to uns whatever layers, obsm and the other aligned slots may not hold.
void mend_slots(Dataset& dataset, Task& task);

}  // namespace adata::anndata
