#include "smf/raw/site_counts.hpp"

namespace adata::smf {

SiteCounts count_molecule_sites(std::span<const Call> calls, std::string_view reference, bool top,
                                bool bottom) {
  SiteCounts counts{};
  for (std::size_t i = 1; i + 1 < calls.size(); ++i) {
    if (calls[i] == kNoCall) continue;
    const char base = reference[i];
    const bool on_bottom = base == 'G' || base == 'T';
    if (!(on_bottom ? bottom : top)) continue;
    const auto add = [&](SiteType type) {
      SiteCount& count = counts.at(static_cast<std::size_t>(type));
      ++count.called;
      count.modified += calls[i] > kCertain / 2 ? 1 : 0;
    };
    if (base == 'A' || base == 'T') {
      add(SiteType::A);
      continue;
    }
    for (const SiteType type : kSiteTypes) {
      if (is_site(type, strand_of(on_bottom), reference[i - 1], base, reference[i + 1])) add(type);
    }
  }
  return counts;
}

}  // namespace adata::smf
