#include "smf/report/leaf_order.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace adata::smf::figures {
namespace {

using Branch = std::vector<Index>;
using Distances = std::vector<std::vector<float>>;

Distances squared_distances(const numeric::Points& points) {
  Distances all(points.count, std::vector<float>(points.count));
  for (Index i = 0; i < points.count; ++i) {
    for (Index j = 0; j < i; ++j) {
      all[i][j] = all[j][i] =
          std::transform_reduce(points[i].begin(), points[i].end(), points[j].begin(), 0.0F,
                                std::plus(), [](float a, float b) { return (a - b) * (a - b); });
    }
  }
  return all;
}

void join_branches(Branch& left, Branch right, const Distances& between_leaves) {
  const auto gap = [&](Index end) {
    return std::min(between_leaves[end][right.front()], between_leaves[end][right.back()]);
  };
  if (gap(left.front()) < gap(left.back())) std::ranges::reverse(left);
  if (between_leaves[left.back()][right.back()] < between_leaves[left.back()][right.front()])
    std::ranges::reverse(right);
  left.insert(left.end(), right.begin(), right.end());
}

}  // namespace

std::vector<Index> leaf_order(const numeric::Points& points) {
  const Distances between_leaves = squared_distances(points);
  Distances cost = between_leaves;
  std::vector<Branch> branches;
  std::vector<Index> open;
  for (Index i = 0; i < points.count; ++i) {
    branches.push_back({i});
    open.push_back(i);
  }
  while (open.size() > 1) {
    Index a = open[0];
    Index b = open[1];
    for (auto i = open.begin(); i != open.end(); ++i) {
      for (auto j = i + 1; j != open.end(); ++j) {
        if (cost[*i][*j] < cost[a][b]) std::tie(a, b) = std::pair(*i, *j);
      }
    }
    std::erase(open, b);
    const auto size = [&](Index i) { return static_cast<float>(branches[i].size()); };
    for (const Index other : open) {
      if (other == a) continue;
      // Lance and Williams' update.
      cost[a][other] = cost[other][a] =
          ((size(a) + size(other)) * cost[a][other] + (size(b) + size(other)) * cost[b][other] -
           size(other) * cost[a][b]) /
          (size(a) + size(b) + size(other));
    }
    join_branches(branches[a], std::move(branches[b]), between_leaves);
  }
  return branches.empty() ? Branch() : branches.front();
}

}  // namespace adata::smf::figures
