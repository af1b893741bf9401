#pragma once

#include "core/file.hpp"

namespace adata {

/// The same bytes, with small reads served from up to 8 MiB of cached pages. A system call costs a
/// third as much as inflating one of a loom's chunks, and a page holds ten of them.
Extent with_page_cache(const Extent& file);

}  // namespace adata
