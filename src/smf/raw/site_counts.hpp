#pragma once

#include "adata/shape.hpp"
#include "smf/model/sites.hpp"
#include "smf/raw/base_mods.hpp"

namespace adata::smf {

/// A whole molecule's calls at one type of site, whatever part of it a region holds.
struct SiteCount {
  std::int32_t called = 0;
  /// Those above one half.
  std::int32_t modified = 0;
};

/// By SiteType.
using SiteCounts = std::array<SiteCount, kSiteTypes.size()>;

/// `calls` and `reference` run along the same span. Sites count on the strands that are set.
SiteCounts count_molecule_sites(std::span<const Call> calls, std::string_view reference, bool top,
                                bool bottom);

}  // namespace adata::smf
