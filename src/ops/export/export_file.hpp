#pragma once

#include "adata/ops/export/export.hpp"
#include "adata/store/staged_output.hpp"

namespace adata {

/// Saves what `write` gives its sink, whole or not at all, and gzipped if the name ends in .gz.
void save_bytes(const Destination& destination, const std::function<void(const ByteSink&)>& write,
                const Context& context);

}  // namespace adata
