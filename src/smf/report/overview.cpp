#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "model/columns.hpp"
#include "numeric/quantile.hpp"
#include "smf/layout/keys.hpp"
#include "smf/report/figures.hpp"

namespace adata::smf::figures {
namespace {

struct Measure {
  std::string column;
  std::string label;
  /// The narrowest bin that makes sense.
  double finest = 1;
};

std::vector<Measure> measures_of(const Page& page) {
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

Json describe_histogram(const Page& page, const Measure& measure, const std::vector<Index>& rows) {
  constexpr double kMostBins = 50;
  const std::vector<double> values = values_at(page.experiment.numbers(measure.column), rows);
  const double low = numeric::quantile(values, 0);
  Json figure{{"column", measure.column}, {"label", measure.label}};
  if (std::isnan(low)) return figure;
  // A few giant reads must not squeeze the rest into one bar.
  const double high =
      std::min(numeric::quantile(values, 1), low + 2 * (numeric::quantile(values, 0.99) - low));
  const double step = round_step(std::max((high - low) / kMostBins, measure.finest));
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
  figure.update({{"begin", rounded(first * step, 6)},
                 {"step", rounded(step, 6)},
                 {"used", used},
                 {"others", others},
                 {"beyond", beyond},
                 {"median", rounded(numeric::quantile(values, 0.5))}});
  return figure;
}

}  // namespace

Json describe_funnel(const Page& page) {
  std::vector<bool> remains(page.experiment.reads.size(), true);
  Json steps = Json::array();
  const auto add = [&](const std::string& name, const std::function<bool(std::size_t)>& fails) {
    for (std::size_t row = 0; row < remains.size(); ++row)
      remains[row] = remains[row] && !fails(row);
    const Index left =
        page.experiment.molecules.count_if([&](Index row) -> bool { return remains[row]; });
    steps.push_back({{"filter", name}, {"left", left}});
  };
  const auto add_flag = [&](const char* column, double failing) {
    if (!page.experiment.has(column)) return;
    const std::vector<double> flags = page.experiment.numbers(column);
    add(column, [&](std::size_t row) { return flags[row] == failing; });
  };
  add("", [](std::size_t) { return false; });
  if (const auto* filters =
          find_as<Categorical>(page.experiment.annotations.columns, layout::kFailedFilterColumn)) {
    const std::vector<std::string> failed = page.experiment.texts(layout::kFailedFilterColumn);
    for (const std::string& name : read_texts(filters->categories))
      add(name, [&](std::size_t row) { return failed[row] == name; });
  } else {
    add_flag(layout::kPassesReadQcColumn, 0);
    add_flag(layout::kPassesCallQcColumn, 0);
  }
  if (page.experiment.duplicates_sought) add_flag(layout::kDuplicateColumn, 1);
  // Users also clear this flag by hand, to leave out reads that no filter caught.
  add(layout::kUsedColumn, [&](std::size_t row) { return !page.is_used(row); });
  if (steps.back()["left"] == steps[steps.size() - 2]["left"]) steps.erase(steps.size() - 1);
  return steps;
}

Json describe_histograms(const Page& page) {
  Json figures = Json::array();
  const std::vector<Index> rows = one_row_of_each_read(page);
  for (const Measure& measure : measures_of(page))
    figures.push_back(describe_histogram(page, measure, rows));
  return figures;
}

Json describe_samples(const Page& page) {
  std::map<std::string, std::vector<Index>> members;
  for (const Index row : one_row_of_each_read(page))
    members[page.experiment.cohort_samples[row]].push_back(row);
  Named<std::vector<double>> measures{
      {"Aligned bases", page.experiment.numbers(layout::kMappedLengthColumn)}};
  for (const SiteType type : page.experiment.targets) {
    if (page.experiment.has(layout::modified_share_column(type))) {
      measures.set(fmt::format("{} modified", name_of(type)),
                   page.experiment.numbers(layout::modified_share_column(type)));
    }
  }

  Json samples = Json::array();
  for (auto& [name, rows] : members) {
    Json sample{{"name", name}, {"reads", rows.size()}};
    std::erase_if(rows, [&](Index row) { return !page.is_used(row); });
    sample["used"] = rows.size();
    for (const auto& [label, values] : measures)
      sample["medians"][label] = rounded(numeric::quantile(values_at(values, rows), 0.5));
    samples.push_back(std::move(sample));
  }
  return samples;
}

Json describe_coverage(const Page& page, std::size_t group) {
  const Bins bins = page.profile_points(group);
  std::vector<Index> all(bins.count());
  std::vector<Index> used(bins.count());
  for (const Index row : page.experiment.groups[group].rows) {
    for (const Range part :
         sequenced_parts(page.experiment.reads[row].span, page.experiment.reads[row].gap)) {
      for (Index i = (part.begin - bins.span.begin) / bins.step;
           i < bins.count() && bins[i].begin < part.end; ++i) {
        const Index bases = std::min(part.end, bins[i].end) - std::max(part.begin, bins[i].begin);
        all[i] += bases;
        used[i] += page.is_used(row) ? bases : 0;
      }
    }
  }
  const auto depths = [&](const std::vector<Index>& bases) {
    Json means = Json::array();
    for (Index i = 0; i < bins.count(); ++i)
      means.push_back(
          rounded(static_cast<double>(bases[i]) / static_cast<double>(bins[i].size()), 1));
    return means;
  };
  return {{"step", bins.step}, {"all", depths(all)}, {"used", depths(used)}};
}

}  // namespace adata::smf::figures
