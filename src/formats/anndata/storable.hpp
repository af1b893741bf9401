#pragma once

#include "adata/base/report.hpp"
#include "adata/model/dataset.hpp"

namespace adata::anndata {

/// Gives the nearest name that a store can hold.
using NameRule = std::string (*)(const std::string&);

/// Rewrites a Dataset into what the store can hold and every anndata from 0.8 on reads, and reports
/// each change: names that cannot be stored, text with missing values, and None.
void make_storable(Dataset& dataset, NameRule name_for, Report& report);

}  // namespace adata::anndata
