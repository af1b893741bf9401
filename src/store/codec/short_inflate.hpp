#pragma once

#include <optional>

#include "adata/bytes.hpp"

namespace adata {

/// Inflates the usual chunk of a loom, which is a few hundred bytes of matches that copy mostly
/// zeros, in two thirds of libdeflate's time. It builds tables no larger than the codes need, and
/// copies a match in a few fixed steps.
///
/// Returns the size written, which the stream's checksum has confirmed. Any other stream, and any
/// fault, gives nothing, and is left for libdeflate to judge. All of `out` may be overwritten.
std::optional<std::size_t> inflate_if_short(ByteView zlib_stream, ByteSpan out);

}  // namespace adata
