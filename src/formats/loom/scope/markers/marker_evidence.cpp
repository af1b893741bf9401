#include "formats/loom/scope/markers/marker_evidence.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "adata/selection.hpp"
#include "adata/views.hpp"

namespace adata::scope {
namespace {

/// Of a set's summed expression in each cell.
struct Moments {
  std::vector<double> sum_by_cluster;
  double sum_of_squares = 0;

  Enrichment enrichment(const std::vector<double>& sizes) const {
    const double cells = std::reduce(sizes.begin(), sizes.end());
    const double mean = std::reduce(sum_by_cluster.begin(), sum_by_cluster.end()) / cells;
    const double variance = sum_of_squares / cells - mean * mean;
    std::vector<double> distances(sizes.size());
    for (std::size_t i = 0; i < sizes.size(); ++i) {
      if (sizes[i] > 0 && variance > 0)
        distances[i] = (sum_by_cluster[i] / sizes[i] - mean) / std::sqrt(variance / sizes[i]);
    }
    return {std::move(distances)};
  }
};

}  // namespace

bool Enrichment::contradicts(std::size_t cluster) const {
  constexpr double kBeyondChance = 5;
  return by_cluster[cluster] < 0 && std::ranges::max(by_cluster) > kBeyondChance;
}

std::vector<Enrichment> enrichment_of(const std::vector<std::vector<std::int32_t>>& gene_sets,
                                      const Element& matrix, const Categorical& clusters,
                                      const std::vector<bool>& compared, Task& task) {
  std::map<std::int32_t, std::vector<std::size_t>> sets_by_gene;
  for (std::size_t set = 0; set < gene_sets.size(); ++set) {
    for (const std::int32_t gene : gene_sets[set]) sets_by_gene[gene].push_back(set);
  }
  if (sets_by_gene.empty()) return {gene_sets.size(), {std::vector<double>(compared.size())}};
  std::vector<std::int32_t> genes;
  std::vector<std::vector<std::size_t>> sets_of_column;
  for (auto& [gene, sets] : sets_by_gene) {
    genes.push_back(gene);
    sets_of_column.push_back(std::move(sets));
  }
  const Selection columns(std::move(genes), shape_of(matrix).value()[1]);
  const SparsePtr expression =
      cast(as_sparse(selected(matrix, Axis::Columns, columns, task), Axis::Rows), DType::Float64);
  const Values codes = cast(clusters.codes->read_all(), DType::Int64);

  std::vector<double> sizes(compared.size());
  std::vector<Moments> moments(gene_sets.size(), {sizes});
  std::vector<double> in_cell(gene_sets.size());
  const auto add_cell = [&](const SparseBlock& block, Index line) {
    const std::int64_t cluster = codes.as<std::int64_t>()[block.lines.begin + line];
    if (cluster < 0 || !compared.at(cluster)) return;
    ++sizes[cluster];
    for (Index entry = block.offsets[line]; entry < block.offsets[line + 1]; ++entry) {
      for (const std::size_t set : sets_of_column[block.indices[entry]])
        in_cell[set] += block.values.as<double>()[entry];
    }
    for (std::size_t set = 0; set < in_cell.size(); ++set) {
      const double sum = std::exchange(in_cell[set], 0);
      moments[set].sum_by_cluster[cluster] += sum;
      moments[set].sum_of_squares += sum * sum;
    }
  };
  scan(*expression->open(task), expression->lines(), task, [&](SparseBlock read) {
    return [&add_cell, block = std::move(read)] {
      for (Index line = 0; line < block.lines.size(); ++line) add_cell(block, line);
    };
  });

  std::vector<Enrichment> result;
  result.reserve(moments.size());
  for (const Moments& set : moments) result.push_back(set.enrichment(sizes));
  return result;
}

}  // namespace adata::scope
