#pragma once

#include <span>
#include <string_view>

namespace adata::smf::figures {

/// The texts of page.html, page.css and the script, which the build bundles and embeds.
std::span<const std::string_view> page_assets();

}  // namespace adata::smf::figures
