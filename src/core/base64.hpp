#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "adata/bytes.hpp"

namespace adata {

std::string encode_base64(ByteView bytes);

/// Nothing if the text is not base64. White space is ignored.
std::optional<Bytes> decode_base64(std::string_view text);

}  // namespace adata
