#pragma once

#include "adata/base/context.hpp"
#include "adata/store/staged_output.hpp"

namespace adata {

using ByteSink = std::function<void(std::string_view)>;

/// Saves what `write` gives its sink, whole or not at all, and gzipped if the name ends in .gz.
void save_bytes(const Destination& destination, const std::function<void(const ByteSink&)>& write,
                Context& context);

}  // namespace adata
