#pragma once

#include <span>
#include <string_view>

namespace adata::smf::figures {

/// The texts of page.html, page.css, plot.js, figures.js and page.js, which the build embeds.
std::span<const std::string_view> page_assets();

}  // namespace adata::smf::figures
