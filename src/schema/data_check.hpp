#pragma once

#include "adata/model/dataset.hpp"

namespace adata::schema {

/// Reads every value once, and reports what is wrong with the data or with the names.
void check_data(const Dataset& dataset, Context& context);

}  // namespace adata::schema
