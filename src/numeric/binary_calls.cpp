#include "adata/numeric/binary_calls.hpp"

namespace adata::numeric {

BinaryCalls BinaryCalls::subset(const std::vector<Index>& reads,
                                const std::vector<Index>& sites) const {
  BinaryCalls part(std::ssize(reads), std::ssize(sites));
  for (Index i = 0; i < part.reads(); ++i) {
    for (Index j = 0; j < part.sites(); ++j) part.set(i, j, at(reads[i], sites[j]));
  }
  return part;
}

BinaryCalls::SiteCounts BinaryCalls::site_counts() const {
  SiteCounts counts{std::vector<Index>(sites_), std::vector<Index>(sites_)};
  for (Index read = 0; read < reads_; ++read) {
    for (Index site = 0; site < sites_; ++site) {
      const int call = at(read, site);
      counts.called[site] += call != 0 ? 1 : 0;
      counts.modified[site] += call > 0 ? 1 : 0;
    }
  }
  return counts;
}

}  // namespace adata::numeric
