#include "smf/layout/spatial.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "core/text.hpp"
#include "model/columns.hpp"
#include "ops/shared_columns.hpp"
#include "provenance/history.hpp"
#include "smf/layout/stored_table.hpp"

namespace adata::smf::layout {
namespace {

constexpr const char* kComponentsKey = "X_pca";
constexpr const char* kUmapKey = "X_umap";
constexpr const char* kClustersColumn = "leiden";
constexpr const char* kPairsKey = "positionwise_result";
constexpr const char* kPairReadsKey = "positionwise_result_n";
constexpr const char* kPairPositionsKey = "positionwise_positions";
constexpr const char* kCurvesKey = "autocorrelation";
constexpr const char* kRepeatLengthsKey = "repeat_length";

/// A sample's or reference strand's name as a key in uns. What no store allows in a name, and '%',
/// is percent-encoded, so distinct names have distinct keys.
std::string uns_key(std::string_view name) {
  // Zarr keeps these beginnings for itself.
  const bool reserved = name.starts_with('.') || name.starts_with("__") || name == "zarr.json";
  std::string key;
  for (const char c : name) {
    const auto byte = static_cast<unsigned char>(c);
    if (c == '/' || c == '\\' || c == '%' || byte < ' ' || (reserved && key.empty())) {
      key += fmt::format("%{:02X}", byte);
    } else {
      key += c;
    }
  }
  return key;
}

void set_for_cohort(Mapping& samples, const CohortName& cohort, Element element) {
  mapping_at(samples, uns_key(cohort.sample))
      .set(uns_key(cohort.reference_strand), std::move(element));
}

/// Each kind's entry in uns[key][kind][sample][reference strand].
template <class Kind>
Named<Kind> entries_for_cohort(const Mapping& uns, const char* key, const CohortName& cohort) {
  Named<Kind> entries;
  const auto* kinds = find_as<Mapping>(uns, key);
  if (kinds == nullptr) return entries;
  for (const std::string& kind : kinds->names()) {
    const Element* found =
        find_at(*kinds, {kind, uns_key(cohort.sample), uns_key(cohort.reference_strand)});
    if (found != nullptr && found->as<Kind>() != nullptr) entries.set(kind, *found->as<Kind>());
  }
  return entries;
}

void write_site_pairs(Mapping& uns, const SitePairResults& results) {
  Mapping methods;
  Mapping reads;
  Mapping positions;
  for (const SitePairResults::Matrices& one : results.cohorts) {
    for (const auto& [method, matrix] : one.by_method)
      set_for_cohort(mapping_at(methods, method), one.cohort, matrix);
    if (!one.by_method.empty()) set_for_cohort(reads, one.cohort, one.reads);
  }
  for (const auto& [strand, sites] : results.positions)
    positions.set(uns_key(strand), in_memory(Values::of(DType::Int64, sites)));
  uns.set(kPairsKey, std::move(methods));
  uns.set(kPairReadsKey, std::move(reads));
  uns.set(kPairPositionsKey, std::move(positions));
}

Table curve_table(const LagCurve& curve) {
  const ArrayPtr lags = row_numbers(std::ssize(curve.means));
  return {.index = lags,
          .columns = {{"lag", lags},
                      {"autocorrelation", in_memory(Values::of(DType::Float64, curve.means))},
                      {"pairs", in_memory(Values::of(DType::Int64, curve.pairs))}}};
}

Mapping curve_tables(const std::vector<Spacing>& spacings) {
  Mapping curves;
  for (const Spacing& spacing : spacings) {
    for (std::size_t i = 0; i < spacing.curves.size(); ++i) {
      const RepeatLength& owner = spacing.medians[i];
      set_for_cohort(mapping_at(curves, owner.sites), owner.cohort, curve_table(spacing.curves[i]));
    }
  }
  return curves;
}

/// The same in one table, as thousands of small tables would be slow to write and to open. All
/// curves have the same lags.
Table table_of_all_curves(const std::vector<Spacing>& spacings) {
  std::vector<RepeatLength> owners;
  std::vector<float> means;
  std::vector<Index> pairs;
  for (const Spacing& spacing : spacings) {
    std::ranges::copy(spacing.medians, std::back_inserter(owners));
    for (const LagCurve& curve : spacing.curves) {
      means.insert(means.end(), curve.means.begin(), curve.means.end());
      pairs.insert(pairs.end(), curve.pairs.begin(), curve.pairs.end());
    }
  }
  const Index lags = std::ssize(means) / std::max<Index>(std::ssize(owners), 1);
  const ArrayPtr rows = row_numbers(std::ssize(means));
  const auto by_row = [&](auto get) {
    return mapped(rows, DType::Int64, [get](Values numbers) {
      for (Index& number : numbers.as<Index>()) number = get(number);
      return numbers;
    });
  };
  const auto labels = [&](auto get) {
    const Categorical own = categorical_of(read_texts(column_of(owners, get)));
    const auto code = [lags, codes = values_as<Index>(own.codes->read_all(), DType::Int64)](
                          Index row) { return codes[row / lags]; };
    return Categorical{cast(by_row(code), own.codes->dtype()), own.categories};
  };
  return {.index = rows,
          .columns = {{"sites", labels(&RepeatLength::sites)},
                      {"sample", labels([](const auto& row) { return row.cohort.sample; })},
                      {"reference_strand",
                       labels([](const auto& row) { return row.cohort.reference_strand; })},
                      {"lag", by_row([lags](Index row) { return row % lags; })},
                      {"autocorrelation", in_memory(Values::of(DType::Float32, means))},
                      {"pairs", in_memory(Values::of(DType::Int64, pairs))}}};
}

LagCurve curve_in(const StoredTable& table) {
  return {table.numbers("autocorrelation"),
          values_as<Index>(table.real("pairs")->read_all(), DType::Int64)};
}

/// Adds the curves that `table_of_all_curves` has for the cohorts that are there already.
void add_curves_from(const StoredTable& table, LagCurves& curves) {
  const std::array labels{table.categorical("sites"), table.categorical("sample"),
                          table.categorical("reference_strand")};
  const std::array names{read_texts(labels[0].categories), read_texts(labels[1].categories),
                         read_texts(labels[2].categories)};
  const auto whole_numbers = [](const ArrayPtr& column) {
    return values_as<std::int32_t>(column->read_all(), DType::Int32);
  };
  const std::array codes{whole_numbers(labels[0].codes), whole_numbers(labels[1].codes),
                         whole_numbers(labels[2].codes)};
  const std::vector<std::int32_t> lags = whole_numbers(table.real("lag"));
  const LagCurve all = curve_in(table);
  for (Index first = 0, end = 0; first < table.length(); first = end) {
    while (end < table.length() && lags[end] == end - first) ++end;
    if (end == first || std::ranges::any_of(codes, [&](const auto& own) { return own[first] < 0; }))
      throw table.unsound("has a curve that lacks its labels or some of its lags");
    const auto label = [&](std::size_t i) { return names[i][codes[i][first]]; };
    const auto wanted = curves.find({label(1), label(2)});
    if (wanted == curves.end()) continue;
    wanted->second.set(label(0), {{all.means.begin() + first, all.means.begin() + end},
                                  {all.pairs.begin() + first, all.pairs.begin() + end}});
  }
}

Table repeat_length_table(const std::vector<RepeatLength>& rows) {
  return {
      .index = positions_as_names(std::ssize(rows)),
      .columns = {{"sites", column_of(rows, &RepeatLength::sites)},
                  {"sample", column_of(rows, [](const auto& row) { return row.cohort.sample; })},
                  {"reference_strand",
                   column_of(rows, [](const auto& row) { return row.cohort.reference_strand; })},
                  {"reads", column_of(rows, &RepeatLength::reads)},
                  {"median", column_of(rows, &RepeatLength::median)}}};
}

struct SpacingKeys {
  explicit SpacingKeys(SiteType type)
      : correlations(fmt::format("{}_spatial_autocorr", name_of(type))),
        pairs(correlations + "_counts"),
        repeat_lengths(fmt::format("{}_repeat_length", name_of(type))) {}

  std::string correlations;
  std::string pairs;
  std::string repeat_lengths;
};

void write_spacings(Dataset& dataset, const std::vector<Spacing>& spacings) {
  for (const SiteType type : kSiteTypes) {
    const SpacingKeys keys(type);
    dataset.obsm.take(keys.correlations);
    dataset.obsm.take(keys.pairs);
    dataset.obs.columns.take(keys.repeat_lengths);
  }
  std::vector<RepeatLength> medians;
  for (const Spacing& spacing : spacings) {
    const SpacingKeys keys(spacing.type);
    dataset.obsm.set(keys.correlations, spacing.correlations);
    dataset.obsm.set(keys.pairs, spacing.pairs);
    dataset.obs.columns.set(keys.repeat_lengths,
                            in_memory(Values::of(DType::Float32, spacing.repeat_lengths)));
    std::ranges::copy(spacing.medians, std::back_inserter(medians));
  }
  dataset.uns.set(kCurvesKey, shares_columns(dataset) ? Element(table_of_all_curves(spacings))
                                                      : Element(curve_tables(spacings)));
  dataset.uns.set(kRepeatLengthsKey, repeat_length_table(medians));
}

}  // namespace

void write_embedding(Dataset& dataset, const Embedding& embedding) {
  const auto as_array = [](const numeric::Points& points) {
    return in_memory(Values::of(DType::Float32, points.values), {points.count, points.dimensions});
  };
  dataset.obsm.set(kComponentsKey, as_array(embedding.components));
  dataset.obsm.set(kUmapKey, as_array(embedding.layout));
}

Embedding read_embedding(const Dataset& dataset) {
  const auto points_at = [&](const char* key) {
    const auto* array = find_as<ArrayPtr>(dataset.obsm, key);
    numeric::Points points(dataset.obs.length(), 0);
    if (array == nullptr || !is_real_matrix(*array)) return points;
    points.dimensions = (*array)->shape()[1];
    points.values = values_as<float>((*array)->read_all(), DType::Float32);
    return points;
  };
  return {points_at(kComponentsKey), points_at(kUmapKey)};
}

EmbeddingHistory read_embedding_history(const Dataset& dataset) {
  const Json provenance = provenance_of(dataset);
  const auto recorded = [&](const char* name) {
    return recorded_setting(dataset, provenance, name).value_or("");
  };
  const auto recall = [&](Defaulted<Index>& option, const char* name) {
    const double value = parse_decimal(recorded(name)).value_or(-1);
    if (value >= 0 && value <= static_cast<double>(kMaxAxisLength))
      option.fallback = static_cast<Index>(value);
  };
  EmbeddingOptions options{.no_umap = recorded("bypass_embedding") != "false"};
  recall(options.pcs, "latent_n_pcs");
  recall(options.neighbours, "latent_knn_neighbors");
  recall(options.seed, "seed");
  return {options, parse_decimal(recorded("position_max_nan_threshold")).value_or(1)};
}

void write_spatial(Dataset& dataset, const SpatialResults& results) {
  write_site_pairs(dataset.uns, results.site_pairs);
  write_spacings(dataset, results.spacings);
  if (results.embedding) write_embedding(dataset, *results.embedding);
  const auto& [numbers, count] = results.clusters;
  const ArrayPtr codes = cast(in_memory(Values::of(DType::Int32, numbers)), signed_type_for(count));
  dataset.obs.columns.set(kClustersColumn, Categorical{codes, positions_as_names(count)});
  // They belong to labels that are gone.
  dataset.uns.take(colours_key(kClustersColumn));
}

std::vector<std::string> read_clusters(const Dataset& dataset) {
  const Element* labels = dataset.obs.columns.find(kClustersColumn);
  return labels != nullptr ? read_texts(*labels) : std::vector<std::string>(dataset.obs.length());
}

LagCurves read_lag_curves(const Dataset& dataset, const std::vector<CohortName>& cohorts) {
  LagCurves curves;
  for (const CohortName& cohort : cohorts) {
    Named<LagCurve>& own = curves[cohort];
    for (const auto& [sites, stored] : entries_for_cohort<Table>(dataset.uns, kCurvesKey, cohort))
      own.set(sites, curve_in({stored, fmt::format("uns/{}/{}", kCurvesKey, sites)}));
  }
  if (const auto table = table_in(dataset.uns, kCurvesKey)) add_curves_from(*table, curves);
  return curves;
}

std::vector<RepeatLength> read_repeat_lengths(const Dataset& dataset) {
  const std::optional<StoredTable> table = table_in(dataset.uns, kRepeatLengthsKey);
  if (!table) return {};
  const std::vector<std::string> sites = table->texts("sites");
  const std::vector<std::string> samples = table->texts("sample");
  const std::vector<std::string> strands = table->texts("reference_strand");
  const auto reads = values_as<Index>(table->real("reads")->read_all(), DType::Int64);
  const std::vector<double> medians = table->numbers("median");
  std::vector<RepeatLength> rows(sites.size());
  for (std::size_t i = 0; i < rows.size(); ++i)
    rows[i] = {sites[i], {samples[i], strands[i]}, reads[i], medians[i]};
  return rows;
}

StoredSitePairs read_site_pairs(const Dataset& dataset, const CohortName& cohort) {
  const Element* stored =
      find_at(dataset.uns, {kPairPositionsKey, uns_key(cohort.reference_strand)});
  const ArrayPtr* list = stored != nullptr ? stored->as<ArrayPtr>() : nullptr;
  if (list == nullptr || !is_real((*list)->dtype())) return {};
  auto sites = values_as<Index>((*list)->read_all(), DType::Int64);
  if (sites.empty()) return {};
  const auto misfit = [&](const std::string& key) {
    return Error(Code::Mismatch, {{}, join_path("uns", key)},
                 "does not fit the sites of " + cohort.reference_strand,
                 "Run `adata smf spatial` again");
  };
  if (!std::ranges::is_sorted(sites) || sites.front() < 0 ||
      sites.back() == std::numeric_limits<Index>::max())
    throw misfit(kPairPositionsKey);
  Named<ArrayPtr> matrices = entries_for_cohort<ArrayPtr>(dataset.uns, kPairsKey, cohort);
  for (const auto& [method, matrix] : matrices) {
    if (matrix->shape() != Shape(2, std::ssize(sites)) || !is_real(matrix->dtype()))
      throw misfit(join_path(kPairsKey, method));
  }
  return {std::move(sites), std::move(matrices)};
}

}  // namespace adata::smf::layout
