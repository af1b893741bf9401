#pragma once

#include <numeric>
#include <vector>

#include "adata/shape.hpp"

namespace adata::numeric {

/// 0, 1, 2 and so on.
inline std::vector<Index> first_indices(Index count) {
  std::vector<Index> indices(count);
  std::iota(indices.begin(), indices.end(), 0);
  return indices;
}

struct Spread {
  std::vector<Index> chosen;
  std::vector<Index> others;
};

/// Chooses at most `most` of the items, evenly spread. Both parts keep their order.
inline Spread spread(const std::vector<Index>& items, Index most) {
  Spread parts;
  const Index count = std::ssize(items);
  for (Index i = 0; i < count; ++i)
    (i * most % count < most ? parts.chosen : parts.others).push_back(items[i]);
  return parts;
}

}  // namespace adata::numeric
