#pragma once

#include "store/node.hpp"

namespace adata::loom {

/// Reports each of the loom spec's rules that a file breaks, as loompy applies them. SCope opens
/// looms without that check, so `for_scope` allows compounds and makes the other rules of type
/// warnings.
void check_spec(const Node& root, bool for_scope, Summary& summary);

}  // namespace adata::loom
