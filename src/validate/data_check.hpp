#pragma once

#include "adata/dataset.hpp"

namespace adata::schema {

/// Reads every value once, and notes what is wrong with the data or with the names.
void check_data(const Dataset& dataset, Task& task);

}  // namespace adata::schema
