#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "model/columns.hpp"
#include "numeric/quantile.hpp"
#include "numeric/spread.hpp"
#include "smf/layout/keys.hpp"
#include "smf/layout/molecules.hpp"
#include "smf/report/figures.hpp"

namespace adata::smf::figures {
namespace {

struct Measure {
  std::string column;
  std::string label;
  /// The narrowest bin that makes sense.
  double finest = 1;
};

std::vector<Measure> measures_of(const Page& page, const Funnel& funnel) {
  std::vector<Measure> all{{layout::kReadLengthColumn, "Read length (bases)"},
                           {layout::kMappedLengthColumn, "Aligned bases"},
                           {layout::kReadQualityColumn, "Median base quality"},
                           {layout::kMappingQualityColumn, "Mapping quality"},
                           {layout::kLongestInsertionColumn, "Longest insertion (bases)"},
                           {layout::kLongestDeletionColumn, "Longest deletion (bases)"}};
  constexpr double kFinestShare = 0.002;
  for (const SiteType type : page.experiment.targets) {
    const std::string_view name = name_of(type);
    all.push_back({layout::called_share_column(type), fmt::format("Share of {} sites called", name),
                   kFinestShare});
    all.push_back({layout::modified_share_column(type),
                   fmt::format("Share of {} calls modified", name), kFinestShare});
  }
  if (page.experiment.modality == Modality::Conversion)
    all.push_back({layout::modified_share_column(SiteType::OtherC), "Share of other C unconverted",
                   kFinestShare});
  if (page.experiment.has(layout::kDuplicateColumn) &&
      std::ranges::count(page.experiment.numbers(layout::kDuplicateColumn), 1) > 0)
    all.push_back({layout::kCopiesColumn, "Copies of the molecule"});
  for (const Filter& filter : funnel.filters) {
    if (std::ranges::count(all, filter.column, &Measure::column) == 0)
      all.push_back({filter.column, filter.label, kFinestShare});
  }
  std::erase_if(all, [&](const Measure& measure) { return !page.experiment.has(measure.column); });
  return all;
}

/// The least of 1, 2 or 5 times a power of ten that is no less than `least`.
double round_step(double least) {
  const double power = std::pow(10.0, std::floor(std::log10(least)));
  for (const double factor : {1, 2, 5}) {
    if (factor * power >= least) return factor * power;
  }
  return 10 * power;
}

/// A read in several regions is shown by one of its rows: a used one, if it has any.
std::vector<Index> one_row_of_each_read(const Page& page) {
  return page.experiment.molecules.one_row_each([&](Index row) { return page.is_used(row); });
}

std::vector<double> values_at(const std::vector<double>& values, const std::vector<Index>& rows) {
  std::vector<double> chosen(rows.size());
  std::ranges::transform(rows, chosen.begin(), [&](Index row) { return values[row]; });
  return chosen;
}

std::vector<Index> used_among(const Page& page, std::vector<Index> rows) {
  std::erase_if(rows, [&](Index row) { return !page.is_used(row); });
  return rows;
}

Json median_at(const std::vector<double>& values, const std::vector<Index>& rows) {
  return rounded(numeric::quantile(values_at(values, rows), 0.5));
}

/// Null if no row has a value. There is one value for each of the rows.
Json describe_bins(const Page& page, const std::vector<double>& values,
                   const std::vector<Index>& rows, double finest) {
  constexpr double kMostBins = 50;
  const double low = numeric::quantile(values, 0);
  if (std::isnan(low)) return {};
  // A few giant reads must not squeeze the rest into one bar.
  const double high =
      std::min(numeric::quantile(values, 1), low + 2 * (numeric::quantile(values, 0.99) - low));
  const double step = round_step(std::max((high - low) / kMostBins, finest));
  // A share such as 0.3 belongs to the bin that starts there, whichever way it was rounded.
  const auto bin_of = [&](double value) { return std::floor(value / step + 1e-9); };
  const double first = bin_of(low);
  std::vector<Index> used(static_cast<std::size_t>(std::fmin(bin_of(high) - first, kMostBins)) + 1);
  std::vector<Index> others(used.size());
  Index beyond = 0;
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (!std::isfinite(values[i])) continue;
    const double bin = bin_of(values[i]) - first;
    std::vector<Index>& counts = page.is_used(rows[i]) ? used : others;
    ++(bin < static_cast<double>(used.size()) ? counts[static_cast<std::size_t>(bin)] : beyond);
  }
  return {{"begin", rounded(first * step, 6)},
          {"step", rounded(step, 6)},
          {"used", used},
          {"others", others},
          {"beyond", beyond}};
}

/// The filters at which the rows are lost, with the greatest loss first.
Json describe_losses(const Funnel& funnel, const std::vector<Index>& rows) {
  std::vector<Index> lost(funnel.filters.size() + 1);
  for (const Index row : rows) ++lost[funnel.lost_at[row]];
  std::vector<Index> order = numeric::first_indices(std::ssize(funnel.filters));
  std::ranges::stable_sort(order, std::greater(), [&](Index i) { return lost[i]; });
  Json losses = Json::array();
  for (const Index i : order) {
    if (lost[i] > 0) losses.push_back({{"label", funnel.filters[i].label}, {"reads", lost[i]}});
  }
  return losses;
}

}  // namespace

Json describe_histograms(const Page& page, const Funnel& funnel) {
  Json figures = Json::array();
  const std::vector<Index> rows = one_row_of_each_read(page);
  for (const Measure& measure : measures_of(page, funnel)) {
    const std::vector<double> values = page.experiment.numbers(measure.column);
    const auto filter = std::ranges::find(funnel.filters, measure.column, &Filter::column);
    const Bounds bounds = filter != funnel.filters.end() ? filter->bounds : Bounds();
    figures.push_back(
        {{"column", measure.column},
         {"label", measure.label},
         {"bins", describe_bins(page, values_at(values, rows), rows, measure.finest)},
         {"median", median_at(values, used_among(page, rows))},
         {"cutoffs", Json::array({rounded(bounds.low, 6), rounded(bounds.high, 6)})}});
  }
  return figures;
}

Json describe_samples(const Page& page, const Funnel& funnel) {
  std::map<std::string, std::vector<Index>> members;
  for (const Index row : one_row_of_each_read(page))
    members[page.experiment.cohort_samples[row]].push_back(row);
  Named<std::vector<double>> measures;
  const auto add = [&](const std::string& label, const std::string& column) {
    if (page.experiment.has(column)) measures.set(label, page.experiment.numbers(column));
  };
  add("Aligned bases", layout::kMappedLengthColumn);
  for (const SiteType type : page.experiment.targets)
    add(fmt::format("{} modified", name_of(type)), layout::modified_share_column(type));

  Json samples = Json::array();
  for (const auto& [name, rows] : members) {
    const std::vector<Index> used = used_among(page, rows);
    Json medians = Json::object();
    for (const auto& [label, values] : measures) medians[label] = median_at(values, used);
    samples.push_back({{"name", name},
                       {"reads", rows.size()},
                       {"used", used.size()},
                       {"medians", std::move(medians)},
                       {"losses", describe_losses(funnel, rows)}});
  }
  return samples;
}

Facts read_facts(const Page& page, const Funnel& funnel) {
  const Preprocessed& experiment = page.experiment;
  Facts facts{read_texts(experiment.annotations.index), {}, {}};
  for (Index row = 0; std::string & name : facts.names)
    name = layout::read_name(std::move(name), experiment.group_of(row++).reference);
  if (page.motifs) facts.texts.set("Site", page.motifs->site_ids);
  std::vector<Measure> measures = measures_of(page, funnel);
  measures.insert(measures.end(), {{layout::kActivityColumn, "Enzyme’s activity"},
                                   {layout::kBoundColumn, "Probability of being bound"},
                                   {layout::kMotifCallsColumn, "Calls in the motif"},
                                   {layout::kPatchLengthColumn, "Length of its patch"}});
  for (const Measure& measure : measures) {
    if (experiment.has(measure.column))
      facts.numbers.set(measure.label, experiment.numbers(measure.column));
  }
  return facts;
}

}  // namespace adata::smf::figures
