#include "numeric/binary_calls.hpp"

namespace adata::numeric {

BinaryCalls BinaryCalls::subset(const std::vector<Index>& reads,
                                const std::vector<Index>& sites) const {
  BinaryCalls part(std::ssize(reads), std::ssize(sites));
  for (Index i = 0; i < part.reads(); ++i) {
    for (Index j = 0; j < part.sites(); ++j) part.set(i, j, at(reads[i], sites[j]));
  }
  return part;
}

Index BinaryCalls::called(Index read) const {
  Index count = 0;
  for (const Word& word : row(read)) count += std::popcount(word.called);
  return count;
}

BinaryCalls::SiteCounts BinaryCalls::site_counts(const std::vector<Index>& reads) const {
  SiteCounts counts{std::vector<Index>(sites_), std::vector<Index>(sites_)};
  for (const Index read : reads) {
    for_each_call(*this, read, [&](Index site, bool modified) {
      ++counts.called[site];
      counts.modified[site] += static_cast<Index>(modified);
    });
  }
  return counts;
}

}  // namespace adata::numeric
