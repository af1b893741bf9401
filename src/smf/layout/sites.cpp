#include "smf/layout/sites.hpp"

#include "adata/selection.hpp"
#include "core/text.hpp"
#include "model/columns.hpp"
#include "provenance/history.hpp"
#include "smf/layout/grouping.hpp"
#include "smf/layout/keys.hpp"
#include "smf/layout/stored_table.hpp"
#include "validate/stage_check.hpp"

namespace adata::smf::layout {
namespace {

constexpr const char* kSiteColumn = "site_id";
constexpr const char* kMotifStateColumn = "state";
constexpr const char* kBoundColumn = "bound_probability";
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
  obs.columns.set("motif_calls",
                  row_column<std::int32_t>(molecules, DType::Int32, &SiteRow::calls));
  obs.columns.set("patch_length",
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
  const auto first = static_cast<Index>(offsets.front());
  StoredSites stored{{first, first + std::ssize(offsets)},
                     obs.texts("read"),
                     obs.texts(kSiteColumn),
                     read_cohort_samples(dataset),
                     {},
                     obs.numbers(kBoundColumn),
                     cast(*calls, DType::Float32),
                     cast(*states, DType::Int8)};
  for (const std::string& name : obs.texts(kMotifStateColumn))
    stored.states.push_back(
        static_cast<SiteState>(std::find(kSiteStateNames.begin(), kSiteStateNames.end() - 1, name) -
                               kSiteStateNames.begin()));
  if (const auto threshold =
          recorded_setting(dataset, provenance, "binarize_on_fixed_methlyation_threshold"))
    stored.threshold = parse_decimal(*threshold).value_or(stored.threshold);
  const StoredTable table = table_in(dataset.uns, kOccupancyKey).value();
  const std::vector<std::string> ids = table.texts(kSiteColumn);
  const std::array shares{table.numbers("occupancy"), table.numbers("occupancy_low"),
                          table.numbers("occupancy_high")};
  for (std::size_t i = 0; i < ids.size(); ++i)
    stored.occupancy[ids[i]] = {shares[0][i], shares[1][i], shares[2][i]};
  return stored;
}

}  // namespace adata::smf::layout
