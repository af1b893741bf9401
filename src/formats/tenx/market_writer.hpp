#pragma once

#include "adata/element.hpp"
#include "store/plain_output.hpp"

namespace adata {

/// A sparse matrix or a real 2-D array as Matrix Market, in coordinate form. Any refusal comes
/// before the first byte. The header needs the exact number of entries, which takes a pass unless
/// it is known.
void write_mtx(const Element& element, const ByteSink& sink, Task& task,
               std::optional<Index> known_entries = std::nullopt);

}  // namespace adata
