#pragma once

#include "adata/inspect.hpp"
#include "formats/pairing.hpp"

namespace adata {

/// Compares two Datasets once they are paired, reading each value once.
Diff compare_paired(Pairing& pairing);

/// Whether `diff` would find no difference between two elements, other than that one is
/// categorical.
bool same_content(const Element& first, const Element& second, Task& task);

}  // namespace adata
