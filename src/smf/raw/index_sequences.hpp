#pragma once

#include <map>
#include <string>

#include "adata/shape.hpp"

namespace adata::smf {

/// For each index as it was sequenced, the index that it is a misreading of, or itself. `reads`
/// counts the reads of each. Empty if they are too varied to be samples' indexes.
std::map<std::string, std::string> correct_indexes(const std::map<std::string, Index>& reads);

}  // namespace adata::smf
