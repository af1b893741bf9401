#pragma once

#include "adata/dataset.hpp"
#include "adata/task.hpp"

namespace adata {

/// Call it before reading a Dataset's values, as another task may have opened it.
inline void follow_readings(const Dataset& dataset, Task& task) {
  for (const auto& reading : dataset.readings) task.follow(*reading);
}

}  // namespace adata
