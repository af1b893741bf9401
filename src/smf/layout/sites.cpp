#include "smf/layout/sites.hpp"

#include <fmt/format.h>

#include "adata/selection.hpp"
#include "core/text.hpp"
#include "model/columns.hpp"
#include "provenance/history.hpp"
#include "smf/layout/experiment.hpp"
#include "smf/layout/grouping.hpp"
#include "smf/layout/keys.hpp"
#include "smf/layout/stored_table.hpp"
#include "smf/model/calls.hpp"
#include "validate/stage_check.hpp"

namespace adata::smf::layout {
namespace {

constexpr const char* kSiteColumn = "site_id";
constexpr const char* kMotifStateColumn = "state";
constexpr const char* kMotifOffsetColumn = "offset";
constexpr const char* kOccupancyKey = "site_occupancy";
constexpr const char* kDifferencesKey = "site_differences";

using MoleculesPtr = std::shared_ptr<const SiteMolecules>;

template <class T, class Get>
ArrayPtr row_column(const MoleculesPtr& molecules, DType dtype, Get get) {
  return computed(dtype, {std::ssize(molecules->rows)}, {}, [=](const Box& box) {
    std::vector<T> cells;
    cells.reserve(box.count[0]);
    for (const SiteRow& row : std::span(molecules->rows).subspan(box.start[0], box.count[0]))
      cells.push_back(static_cast<T>(std::invoke(get, row)));
    if constexpr (std::is_same_v<T, std::string>) {
      return Values(std::move(cells));
    } else {
      return Values::of(dtype, cells);
    }
  });
}

/// For each row, the label that one of its members counts to.
Categorical row_labels(const MoleculesPtr& molecules, Categorical labels,
                       std::int32_t SiteRow::*member) {
  const auto codes = std::make_shared<const Values>(cast(labels.codes->read_all(), DType::Int32));
  const auto code_of = [codes, member](const SiteRow& row) {
    return codes->as<std::int32_t>()[row.*member];
  };
  labels.codes =
      cast(row_column<std::int32_t>(molecules, DType::Int32, code_of), labels.codes->dtype());
  return labels;
}

Table site_rows(const MoleculesPtr& molecules, Task& task) {
  const auto of_site = [&](auto text) {
    return row_labels(molecules, categorical_of(read_texts(column_of(molecules->sites, text))),
                      &SiteRow::site);
  };
  const auto chance = [&](float SiteRow::*member) {
    return row_column<float>(molecules, DType::Float32, member);
  };
  const auto name_of_row = [molecules](const SiteRow& row) {
    return molecules->names[row.molecule] + "@" + molecules->sites[row.site].id;
  };
  Table obs{.index = row_column<std::string>(molecules, DType::String, name_of_row),
            .columns = {{"read", row_labels(molecules, categorical_of(molecules->names),
                                            &SiteRow::molecule)},
                        {"site", of_site(&Site::name_or_place)},
                        {kSiteColumn, of_site(&Site::id)}}};
  std::vector<std::int32_t> origins(molecules->rows.size());
  std::ranges::transform(molecules->rows, origins.begin(), &SiteRow::origin);
  for (const auto& [name, column] :
       selected(molecules->labels, {std::move(origins), molecules->labels.length()}, task).columns)
    obs.columns.set(name, column);
  obs.columns.set(kStrandColumn,
                  Categorical{row_column<std::int8_t>(molecules, DType::Int8, &SiteRow::strand),
                              text_list({"top", "bottom", "both"})});
  obs.columns.set(kMotifCallsColumn,
                  row_column<std::int32_t>(molecules, DType::Int32, &SiteRow::calls));
  obs.columns.set(kPatchLengthColumn,
                  row_column<std::int32_t>(molecules, DType::Int32, &SiteRow::patch_length));
  obs.columns.set(kMotifStateColumn,
                  Categorical{row_column<std::int8_t>(molecules, DType::Int8, &SiteRow::state),
                              text_list({kSiteStateNames.begin(), kSiteStateNames.end()})});
  obs.columns.set(kBoundColumn, chance(&SiteRow::bound_probability));
  obs.columns.set("open_probability", chance(&SiteRow::open_probability));
  return obs;
}

Table offset_columns(const SiteMolecules& molecules) {
  std::vector<Index> offsets = numeric::first_indices(2 * molecules.flank + 1);
  for (Index& offset : offsets) offset -= molecules.flank;
  const ArrayPtr numbers = column_of(offsets, std::identity());
  return {.index = to_text(numbers),
          .columns = {{kMotifOffsetColumn, numbers},
                      {"depth",
                       column_of(molecules.accessible,
                                 [](numeric::Tally one) { return static_cast<Index>(one.calls); })},
                      {"accessible", column_of(molecules.accessible, &numeric::Tally::share)},
                      {"modified", column_of(molecules.modified, &numeric::Tally::share)}}};
}

/// Builds a table from rows that each have a `site`.
template <class Row>
class SiteTable {
 public:
  SiteTable(const std::vector<Row>& rows, const std::vector<Site>& sites)
      : rows_(rows), sites_(sites) {
    table.index = positions_as_names(std::ssize(rows));
  }

  void add(const std::string& name, auto get) { table.columns.set(name, column_of(rows_, get)); }
  void add_of_site(const std::string& name, auto get) {
    add(name, [&](const Row& row) { return std::invoke(get, sites_[row.site]); });
  }
  void add_site() {
    add_of_site("site", &Site::name_or_place);
    add_of_site(kSiteColumn, &Site::id);
  }
  void add_measure() {
    add("measure", [](const Row& row) {
      return std::string(kSiteMeasureNames.at(static_cast<std::size_t>(row.measure)));
    });
  }
  void add_chances() {
    add("p_value", &Row::p_value);
    add("q_value", &Row::q_value);
  }

  Table table;

 private:
  const std::vector<Row>& rows_;
  const std::vector<Site>& sites_;
};

Table with_estimates(SiteTable<Occupancy>& table) {
  table.add("molecules", [](const Occupancy& row) {
    return std::reduce(row.molecules.begin(), row.molecules.end());
  });
  for (std::size_t state = 0; state < kSiteStateNames.size(); ++state)
    table.add(std::string(kSiteStateNames[state]),
              [&](const Occupancy& row) { return row.molecules[state]; });
  const auto add_estimate = [&](const std::string& name, ShareEstimate Occupancy::*estimate) {
    table.add(name, [&](const Occupancy& row) { return (row.*estimate).share; });
    table.add(name + "_low", [&](const Occupancy& row) { return (row.*estimate).low; });
    table.add(name + "_high", [&](const Occupancy& row) { return (row.*estimate).high; });
  };
  add_estimate("occupancy", &Occupancy::bound);
  add_estimate("accessibility", &Occupancy::accessible);
  return table.table;
}

Table site_occupancy(const SiteResults& results, const std::vector<Site>& sites) {
  SiteTable table(results.by_site, sites);
  table.add_site();
  table.add_of_site("contig", &Site::contig);
  table.add_of_site("start", [](const Site& site) { return site.span.begin; });
  table.add_of_site("end", [](const Site& site) { return site.span.end; });
  table.add_of_site("strand", [](const Site& site) { return std::string(1, site.strand); });
  table.add_of_site("middle", &Site::middle);
  return with_estimates(table);
}

Table sample_occupancy(const SiteResults& results, const std::vector<Site>& sites) {
  SiteTable table(results.by_sample, sites);
  table.add_site();
  table.add("sample", [&](const Occupancy& row) { return results.samples[row.sample]; });
  return with_estimates(table);
}

Table pair_table(const SiteResults& results, const std::vector<Site>& sites) {
  SiteTable table(results.pairs, sites);
  table.add_of_site("first_site", &Site::id);
  table.add("second_site", [&](const SitePair& row) { return sites[row.second_site].id; });
  table.add("distance", [&](const SitePair& row) {
    return sites[row.second_site].middle - sites[row.site].middle;
  });
  table.add_measure();
  using Counts = numeric::Contingency;
  const auto add_count = [&](const char* name, std::int32_t Counts::*count) {
    table.add(name, [&](const SitePair& row) { return Index{row.molecules.*count}; });
  };
  add_count("molecules", &Counts::reads);
  add_count("at_first", &Counts::first);
  add_count("at_second", &Counts::second);
  add_count("at_both", &Counts::both);
  table.add("expected_at_both", &SitePair::expected);
  table.add("odds_ratio", &SitePair::odds_ratio);
  table.add_chances();
  return table.table;
}

Table difference_table(const SiteResults& results, const std::vector<Site>& sites) {
  SiteTable table(results.differences, sites);
  table.add_site();
  table.add_measure();
  for (const std::size_t group : {0, 1}) {
    const std::string letter = group == 0 ? "_a" : "_b";
    table.add("group" + letter, [&](const SiteDifference&) { return results.compared[group]; });
    table.add("molecules" + letter,
              [&](const SiteDifference& row) { return row.molecules[group]; });
    table.add("share" + letter, [&](const SiteDifference& row) { return row.shares[group]; });
  }
  table.add("difference", [](const SiteDifference& row) { return row.shares[0] - row.shares[1]; });
  table.add_chances();
  return table.table;
}

/// The rows as the reads of one block, each of which spans all of it.
PreprocessedPtr as_experiment(const Dataset& dataset, const ArrayPtr& calls, Index first_offset,
                              const Options& options) {
  const Range columns{0, dataset.var.length()};
  const std::vector<Index> rows = numeric::first_indices(dataset.obs.length());
  const std::vector<SiteFlags> everywhere(columns.size(), flag_of(SiteType::A));
  const Block block{"centred on the sites",           columns, "", first_offset,
                    std::string(columns.size(), 'N'), ""};
  Preprocessed experiment;
  experiment.modality = options.modality.value_or(Modality::Direct);
  experiment.x = cast(calls, DType::Float32);
  if (!rows.empty())
    experiment.groups = {{block, block.reference, Strand::Both, rows, everywhere, everywhere}};
  for (const Index row : rows) experiment.reads.push_back({0, row, columns, {}});
  experiment.molecules = Molecules(rows);
  experiment.annotations = dataset.obs;
  experiment.filtered = false;
  experiment.targets = {SiteType::A};
  experiment.signs =
      binary_calls(experiment.x, static_cast<float>(*options.preprocess.thresholds.threshold));
  experiment.used.assign(rows.size(), 1);
  experiment.cohort_samples = read_cohort_samples(dataset);
  experiment.cohorts = cohorts_of(experiment);
  return std::make_shared<const Preprocessed>(std::move(experiment));
}

std::vector<StoredSite> read_occupancy(const StoredTable& table) {
  const std::array texts{table.texts(kSiteColumn), table.texts("site"), table.texts("contig")};
  const std::array ends{table.numbers("start"), table.numbers("end")};
  const std::array shares{table.numbers("occupancy"), table.numbers("occupancy_low"),
                          table.numbers("occupancy_high")};
  std::vector<StoredSite> sites;
  for (std::size_t i = 0; i < texts[0].size(); ++i) {
    if (!(std::abs(ends[0][i]) + std::abs(ends[1][i]) < 1e15))
      throw table.unsound("has a position out of range");
    const Range span{static_cast<Index>(ends[0][i]), static_cast<Index>(ends[1][i])};
    const std::string place = fmt::format("{}:{}-{}", texts[2][i], span.begin + 1, span.end);
    sites.push_back({{place, texts[2][i], span, texts[1][i]},
                     texts[0][i],
                     {},
                     {shares[0][i], shares[1][i], shares[2][i]}});
  }
  for (std::size_t state = 0; state < kSiteStateNames.size(); ++state) {
    for (std::size_t i = 0; const double count : table.numbers(std::string(kSiteStateNames[state])))
      sites[i++].molecules[state] = count;
  }
  return sites;
}

}  // namespace

Dataset sites_dataset(const MoleculesPtr& molecules, const SiteResults& results, Task& task) {
  Dataset dataset{
      .x = molecules->calls, .obs = site_rows(molecules, task), .var = offset_columns(*molecules)};
  dataset.layers.set(kStatesLayer, molecules->states);
  const std::vector<Site>& sites = molecules->sites;
  dataset.uns.set(kOccupancyKey, site_occupancy(results, sites));
  dataset.uns.set("sample_occupancy", sample_occupancy(results, sites));
  dataset.uns.set("site_pairs", pair_table(results, sites));
  if (!results.compared.empty()) dataset.uns.set(kDifferencesKey, difference_table(results, sites));
  return dataset;
}

std::optional<StoredSites> read_sites_stage(const Dataset& dataset) {
  const Json provenance = provenance_of(dataset);
  const schema::Registry& registry = schema::builtin_registries().back();
  if (schema::recorded_stage(provenance, registry) != "sites") return std::nullopt;
  Summary findings;
  schema::check_stage(dataset, registry, "sites", findings);
  for (const Note& note : findings.notes())
    throw Error(note.code, {{}, note.element}, note.message, "Run `adata smf sites` again");
  const auto* calls = dataset.x ? dataset.x->as<ArrayPtr>() : nullptr;
  const auto* states = find_as<ArrayPtr>(dataset.layers, kStatesLayer);
  const std::vector<double> offsets = StoredTable(dataset.var, "var").numbers(kMotifOffsetColumn);
  const auto skips = [](double offset, double next) { return next != offset + 1; };
  if (calls == nullptr || states == nullptr || offsets.empty() ||
      !(std::abs(offsets.front()) < 1e9) ||
      std::ranges::adjacent_find(offsets, skips) != offsets.end())
    throw Error(Code::Mismatch, "has no dense calls and states at consecutive offsets",
                "Run `adata smf sites` again");

  const StoredTable obs(dataset.obs, "obs");
  const Options options = read_options(dataset);
  return StoredSites{as_experiment(dataset, *calls, static_cast<Index>(offsets.front()), options),
                     names_of(options.hmm.hmm_sites), obs.texts(kSiteColumn),
                     obs.texts(kMotifStateColumn),
                     read_occupancy(table_in(dataset.uns, kOccupancyKey).value())};
}

}  // namespace adata::smf::layout
