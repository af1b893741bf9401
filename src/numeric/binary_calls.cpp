#include "numeric/binary_calls.hpp"

#include <bit>
#include <numeric>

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
  std::vector<Index> all(reads_);
  std::iota(all.begin(), all.end(), 0);
  return site_counts(all);
}

BinaryCalls::SiteCounts BinaryCalls::site_counts(const std::vector<Index>& reads) const {
  SiteCounts counts{std::vector<Index>(sites_), std::vector<Index>(sites_)};
  for (const Index read : reads) {
    for (Index i = 0; i < words_; ++i) {
      const Word& word = bits_[read * words_ + i];
      for (std::uint64_t left = word.called; left != 0; left &= left - 1) {
        const int bit = std::countr_zero(left);
        ++counts.called[64 * i + bit];
        counts.modified[64 * i + bit] += static_cast<Index>(word.modified >> bit & 1);
      }
    }
  }
  return counts;
}

}  // namespace adata::numeric
