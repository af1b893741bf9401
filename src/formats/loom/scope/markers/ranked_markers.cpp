#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "adata/views.hpp"
#include "core/text.hpp"
#include "formats/loom/scope/markers/markers.hpp"
#include "formats/loom/scope/markers/ranking.hpp"
#include "formats/names.hpp"

namespace adata::scope {
namespace {

constexpr const char* kUsualKey = "rank_genes_groups";

/// For each cluster, its markers by their position among the loom's genes.
using Placed = std::vector<std::map<Index, MarkerGene>>;

struct MarkerMetric {
  const char* accessor;
  const char* name;
  const char* description;
  double MarkerGene::*value;
  DType dtype;
};

// The first two have the accessors that SCopeLoomR and VSN give them.
constexpr MarkerMetric kFoldChange{"avg_logFC", "Avg. logFC", "Log2 fold change",
                                   &MarkerGene::log_fold_change, DType::Float32};
constexpr MarkerMetric kAdjustedP{"pval", "Adjusted P-Value", "Adjusted p-value",
                                  &MarkerGene::adjusted_p, DType::Float64};
constexpr MarkerMetric kScore{"score", "Score", "Score", &MarkerGene::score, DType::Float32};

/// A column for each cluster, which is zero for the genes that are not its markers.
Table marker_table(const Table& genes, const std::shared_ptr<const Placed>& markers, DType dtype,
                   const std::function<double(const MarkerGene&)>& value_of) {
  Table table{genes.index_name, genes.index, {}};
  for (std::size_t cluster = 0; cluster < markers->size(); ++cluster) {
    const auto read = [=](const Box& box) {
      const Range rows = box.along(0);
      Values values = Values::zeros(DType::Float64, rows.size());
      const auto& own = (*markers)[cluster];
      for (auto at = own.lower_bound(rows.begin); at != own.end() && at->first < rows.end; ++at)
        values.as<double>()[at->first - rows.begin] = value_of(at->second);
      return cast(std::move(values), dtype);
    };
    table.columns.set(std::to_string(cluster), computed(dtype, {genes.length()}, {1}, read));
  }
  return table;
}

/// Those that every marker has, since SCope hides a gene with NaN in any.
std::vector<MarkerMetric> complete_metrics(const Placed& markers) {
  std::vector<MarkerMetric> metrics;
  for (const MarkerMetric& metric : {kFoldChange, kAdjustedP, kScore}) {
    const auto lacks_it = [&](const auto& own) {
      return std::ranges::any_of(
          own, [&](const auto& gene) { return std::isnan(gene.second.*metric.value); });
    };
    if (metrics.size() < 2 && std::ranges::none_of(markers, lacks_it)) metrics.push_back(metric);
  }
  return metrics;
}

Placed placed_among(const Table& genes, const MarkerGenes& markers, std::set<std::string>& absent) {
  const names::Positions position_of(genes.index);
  Placed placed(markers.size());
  for (std::size_t cluster = 0; cluster < markers.size(); ++cluster) {
    for (const MarkerGene& gene : markers[cluster]) {
      if (const std::int32_t position = position_of(gene.name); position != Selection::kGap) {
        placed[cluster].emplace(position, gene);
      } else if (gene.name != "nan") {
        absent.insert(gene.name);
      }
    }
  }
  return placed;
}

void warn_of_bare_clusters(const Placed& markers, const Clustering& clustering,
                           const std::string& path, Summary& summary) {
  std::vector<std::string> bare;
  for (std::size_t cluster = 0; cluster < markers.size(); ++cluster) {
    if (markers[cluster].empty()) bare.push_back(clustering.categories[cluster]);
  }
  if (!bare.empty())
    summary.warn(Code::Unmatched, "obs/" + clustering.column,
                 path + " gives no markers for " + list_names(bare));
}

}  // namespace

RankedMarkers::RankedMarkers(const Dataset& analysed, Dataset& written, Task& task)
    : analysed_(analysed), genes_(written.var), task_(task) {
  std::vector<std::string> keys = written.uns.names();
  // The order in which they are preferred.
  std::ranges::sort(keys, {},
                    [](const std::string& key) { return std::pair(key != kUsualKey, key); });
  for (const std::string& key : keys) {
    if (const auto column = ranked_column(*written.uns.find(key))) {
      columns_.set(key, *column);
      written.uns.take(key);
    }
  }
}

Named<Table> RankedMarkers::take(const Clustering& clustering, std::size_t id, Json& entry) {
  // More fields would not fit in one compound type.
  constexpr std::size_t kMostClusters = 2'000;
  const auto found =
      std::ranges::find(columns_, clustering.column, &Named<std::string>::Entry::value);
  if (found == columns_.end()) return {};
  const std::string key = found->name;
  const std::string path = "uns/" + key;
  columns_.take(key);
  Summary& summary = task_.summary();
  if (clustering.categories.size() > kMostClusters) {
    summary.left_out(Code::NoPlace, path,
                     "a table of markers holds " + counted(kMostClusters, "cluster"));
    return {};
  }

  std::set<std::string> absent;
  const auto markers = std::make_shared<const Placed>(
      placed_among(genes_, marker_genes(analysed_, key, clustering, task_), absent));
  if (!absent.empty()) {
    const bool raw_has_more = analysed_.raw && analysed_.raw->var.length() > genes_.length();
    summary.left_out(Code::PartlyKept, path,
                     fmt::format("only {} whose names the loom lacks or repeats, such as {}{}",
                                 counted(std::ssize(absent), "marker"), *absent.begin(),
                                 raw_has_more ? "; [[layer=raw]] writes more genes" : ""));
  }
  const Mapping& ranking = *find_as<Mapping>(analysed_.uns, key);
  const std::vector<MarkerMetric> metrics = complete_metrics(*markers);
  if (metrics.empty() || std::ranges::all_of(*markers, &Placed::value_type::empty)) {
    summary.left_out(Code::NoPlace, path,
                     "it gives no cluster a marker, which would be " + describe_choice(ranking));
    return {};
  }
  warn_of_bare_clusters(*markers, clustering, path, summary);

  const std::string mask = fmt::format("{}{}", kMarkersPrefix, id);
  const std::string origin = fmt::format(
      "from scanpy's {}, against {}", text_at(ranking, {"params", "method"}).value_or("ranking"),
      text_at(ranking, {"params", "reference"}).value_or("rest"));
  Named<Table> tables;
  tables.set(mask, marker_table(genes_, markers, DType::Int8, [](const MarkerGene&) { return 1; }));
  for (const MarkerMetric& metric : metrics) {
    tables.set(mask + "_" + metric.accessor,
               marker_table(genes_, markers, metric.dtype, metric.value));
    entry["clusterMarkerMetrics"].push_back(
        {{"accessor", metric.accessor},
         {"name", metric.name},
         {"description", fmt::format("{} {}", metric.description, origin)}});
  }
  summary.renamed(path, "row_attrs/" + mask,
                  "SCope's markers, which keep only " + describe_choice(ranking));
  return tables;
}

void RankedMarkers::leave_out_the_rest(const std::vector<Clustering>& clusterings) const {
  for (const auto& [key, column] : columns_) {
    const bool is_written = std::ranges::count(clusterings, column, &Clustering::column) > 0;
    task_.summary().left_out(Code::PartlyKept, "uns/" + key,
                             is_written
                                 ? "the markers of " + column + " are taken from elsewhere"
                                 : "its genes become markers only with [[clusterings]] " + column);
  }
}

}  // namespace adata::scope
