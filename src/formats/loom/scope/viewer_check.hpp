#pragma once

#include "store/node.hpp"

namespace adata::scope {

/// Checks a loom against what the SCope 1.8 server needs. Whatever hides the loom, or breaks the
/// server's listing of all looms, is an error; whatever fails one view is a warning.
void check_for_viewer(const Node& root, Summary& summary);

}  // namespace adata::scope
