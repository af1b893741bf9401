#pragma once

#include "adata/element.hpp"
#include "adata/task.hpp"

namespace adata {

/// One input's share of something that is stacked.
template <class T>
struct Share {
  /// Null if this input lacks it.
  const T* value;
  Index rows;
};

/// Every column of any of the tables, with missing values where one lacks it. The index is left
/// unset.
Table stack_tables(const std::string& path, const std::vector<Share<Table>>& tables, Task& task);

/// The type that holds both: NumPy's for real numbers, or else text.
DType joint_type(DType a, DType b);

}  // namespace adata
