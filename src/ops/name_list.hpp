#pragma once

#include "adata/array.hpp"
#include "adata/task.hpp"

namespace adata {

/// For each name of an axis, 1 if the file lists it. The file has a name a line, alone or as one
/// field of a table. Lines without a known name are counted in a warning; if all are, it throws.
std::vector<std::uint8_t> rows_listed_in(const Path& file, const Array& names,
                                         const std::string& side, Task& task);

}  // namespace adata
