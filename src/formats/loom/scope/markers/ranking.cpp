#include "formats/loom/scope/markers/ranking.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <unordered_map>

#include "adata/selection.hpp"
#include "adata/views.hpp"
#include "core/text.hpp"
#include "formats/names.hpp"
#include "model/columns.hpp"

namespace adata::scope {
namespace {

// A ranking of genes outlives its clusters: run Leiden again under the same key, and "3" is another
// cell type with the old one's markers. Only the expression can tell.

/// Where a set of genes is expressed, as each cluster's distance from the mean of all compared
/// cells, in standard errors. It is 0 for a cluster without such cells.
struct Enrichment {
  std::vector<double> by_cluster;

  /// Whether the genes are no higher in `cluster` than elsewhere, yet clearly mark another.
  bool contradicts(std::size_t cluster) const {
    constexpr double kBeyondChance = 5;
    return by_cluster[cluster] < 0 && std::ranges::max(by_cluster) > kBeyondChance;
  }
};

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

/// For each set of `matrix`'s columns, in one pass. Only cells of the `compared` clusters count.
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

constexpr double kLargestP = 0.05;
constexpr std::size_t kMostWithoutP = 100;

/// One of a ranking's parts, by group. scanpy stores record arrays, which users who cannot save
/// those turn into dataframes.
Named<ArrayPtr> by_group(const Mapping& ranking, const char* part) {
  Named<ArrayPtr> fields;
  const auto add = [&](const std::string& group, const ArrayPtr& values) {
    if (values && values->rank() == 1) fields.set(group, values);
  };
  if (const auto* records = find_as<Records>(ranking, part)) {
    for (const auto& [group, field] : records->fields) add(group, field);
  } else if (const auto* table = find_as<Table>(ranking, part)) {
    for (const auto& [group, column] : table->columns) add(group, as_plain_array(column));
  }
  return fields;
}

/// All NaN if the group has no such numbers.
std::vector<double> numbers_for(const Named<ArrayPtr>& part, const std::string& group,
                                Index count) {
  std::vector<double> numbers(count, NAN);
  const ArrayPtr* field = part.find(group);
  if (field != nullptr && is_real((*field)->dtype()) && (*field)->length() == count) {
    const Values values = cast((*field)->read_all(), DType::Float64);
    std::ranges::copy(values.as<double>(), numbers.begin());
  }
  return numbers;
}

class RankingReader {
 public:
  RankingReader(const Dataset& dataset, const std::string& key, const Clustering& clustering,
                Task& task)
      : dataset_(dataset),
        ranking_(*find_as<Mapping>(dataset.uns, key)),
        path_("uns/" + key),
        clustering_(clustering),
        task_(task),
        names_(by_group(ranking_, "names")),
        scores_(by_group(ranking_, "scores")),
        changes_(by_group(ranking_, "logfoldchanges")),
        adjusted_(by_group(ranking_, "pvals_adj")) {}

  MarkerGenes read() const {
    MarkerGenes markers(clustering_.categories.size());
    std::vector<bool> ranked(markers.size());
    std::vector<std::string> strangers;
    for (const std::string& group : names_.names()) {
      const auto found = std::ranges::find(clustering_.categories, group);
      if (found == clustering_.categories.end()) {
        strangers.push_back(group);
        continue;
      }
      const std::size_t cluster = found - clustering_.categories.begin();
      ranked[cluster] = true;
      if (is_logistic() && names_.size() == 1) {
        share_two_ends(cluster, markers);
      } else {
        markers[cluster] = chosen_from(group, 1);
      }
    }
    if (!strangers.empty()) {
      task_.summary().left_out(Code::PartlyKept, path_,
                               fmt::format("only the groups that obs/{} does not have: {}",
                                           clustering_.column, list_names(strangers)));
    }
    // Against one reference group, a marker need not be higher than in all the rest.
    if (parameter("reference").value_or("rest") == "rest") {
      if (!is_logistic() || names_.size() == 1) ranked.assign(ranked.size(), true);
      drop_contradicted(markers, ranked);
    }
    return markers;
  }

 private:
  std::optional<std::string> parameter(const char* name) const {
    return text_at(ranking_, {"params", name});
  }
  bool is_logistic() const { return parameter("method") == "logreg"; }

  /// With a `sign` of -1, the genes at the other end, as markers of the other side.
  std::vector<MarkerGene> chosen_from(const std::string& group, double sign) const {
    const std::vector<std::string> names = read_texts(*names_.find(group));
    const auto scores = numbers_for(scores_, group, std::ssize(names));
    const auto changes = numbers_for(changes_, group, std::ssize(names));
    const auto adjusted = numbers_for(adjusted_, group, std::ssize(names));
    // filter_rank_genes_groups blanks the names that fail it, and saving spells that in many ways.
    // One "nan" may be the fly's gene, but several are not.
    std::unordered_map<std::string_view, int> uses;
    for (const std::string& name : names) ++uses[name];
    const auto is_blank = [&](const std::string& name) {
      return name.empty() || name == "None" || name == "<NA>" || name == "NaN" ||
             (name == "nan" && uses[name] > 1);
    };
    std::vector<MarkerGene> genes;
    for (std::size_t i = 0; i < names.size(); ++i) {
      const bool is_lower = sign * scores[i] <= 0 || sign * changes[i] <= 0;
      if (!is_lower && !is_blank(names[i]) && (adjusted_.empty() || adjusted[i] < kLargestP))
        genes.push_back({names[i], sign * scores[i], sign * changes[i], adjusted[i]});
    }
    if (sign < 0 && std::ranges::is_sorted(genes, {}, &MarkerGene::score))
      std::ranges::reverse(genes);
    if (adjusted_.empty() && genes.size() > kMostWithoutP) genes.resize(kMostWithoutP);
    return genes;
  }

  /// A logistic regression between two groups has one list of coefficients. scanpy names it after
  /// the first group that was asked for, but positive values speak for the later category.
  void share_two_ends(std::size_t named, MarkerGenes& markers) const {
    const std::string& group = clustering_.categories[named];
    const MarkerGenes ends{chosen_from(group, -1), chosen_from(group, 1)};
    if (markers.size() == 2) {
      markers = ends;
      return;
    }
    // The other group is not recorded, so only the expression says which end is this one's.
    const auto found = enrichment(ends, std::vector<bool>(markers.size(), true));
    const double negative = found[0].by_cluster[named];
    const double positive = found[1].by_cluster[named];
    if (negative != positive) markers[named] = ends[positive > negative ? 1 : 0];
  }

  bool uses_raw() const {
    const auto* flag = find_as<ArrayPtr>(members_at(ranking_, "params"), "use_raw");
    return flag != nullptr && (*flag)->dtype() == DType::Bool && dataset_.raw &&
           any_value<std::uint8_t>(**flag, DType::UInt8, std::identity());
  }

  /// Of the best few genes in each list, in the matrix that was ranked.
  std::vector<Enrichment> enrichment(const MarkerGenes& lists,
                                     const std::vector<bool>& compared) const {
    constexpr std::size_t kBest = 10;
    const bool raw = uses_raw();
    const Element* layer = dataset_.layers.find(parameter("layer").value_or(""));
    const Element matrix =
        layer != nullptr ? *layer : (raw ? dataset_.raw->x : dataset_.x).value_or(Null());
    const names::Positions position_of(
        (raw && layer == nullptr ? dataset_.raw->var : dataset_.var).index);
    std::vector<std::vector<std::int32_t>> sets(lists.size());
    for (std::size_t i = 0; i < lists.size() && is_real_matrix(matrix); ++i) {
      for (const MarkerGene& gene : lists[i]) {
        const std::int32_t position = position_of(gene.name);
        if (position != Selection::kGap && sets[i].size() < kBest) sets[i].push_back(position);
      }
    }
    return enrichment_of(sets, matrix, clustering_.values, compared, task_);
  }

  void drop_contradicted(MarkerGenes& markers, const std::vector<bool>& compared) const {
    const std::vector<Enrichment> found = enrichment(markers, compared);
    std::vector<std::string> contradicted;
    for (std::size_t cluster = 0; cluster < markers.size(); ++cluster) {
      if (!found[cluster].contradicts(cluster)) continue;
      markers[cluster].clear();
      contradicted.push_back(clustering_.categories[cluster]);
    }
    if (contradicted.empty()) return;
    task_.summary().warn(
        Code::Unmatched, path_,
        fmt::format("its best genes for {} mark other clusters, so they are not written. "
                    "If obs/{} has changed, rank the genes again",
                    list_names(contradicted), clustering_.column));
  }

  const Dataset& dataset_;
  const Mapping& ranking_;
  const std::string path_;
  const Clustering& clustering_;
  Task& task_;
  const Named<ArrayPtr> names_;
  const Named<ArrayPtr> scores_;
  const Named<ArrayPtr> changes_;
  const Named<ArrayPtr> adjusted_;
};

}  // namespace

std::optional<std::string> ranked_column(const Element& element) {
  const auto* ranking = element.as<Mapping>();
  if (ranking == nullptr || by_group(*ranking, "names").empty()) return std::nullopt;
  return text_at(*ranking, {"params", "groupby"});
}

std::string describe_choice(const Mapping& ranking) {
  return by_group(ranking, "pvals_adj").empty()
             ? fmt::format("the best {} genes with a positive score", kMostWithoutP)
             : fmt::format("the raised genes with an adjusted p-value below {}", kLargestP);
}

MarkerGenes marker_genes(const Dataset& dataset, const std::string& key,
                         const Clustering& clustering, Task& task) {
  return RankingReader(dataset, key, clustering, task).read();
}

}  // namespace adata::scope
