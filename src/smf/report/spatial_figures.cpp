#include <algorithm>
#include <cmath>

#include "numeric/quantile.hpp"
#include "numeric/spread.hpp"
#include "smf/layout/spatial.hpp"
#include "smf/layout/stored_table.hpp"
#include "smf/report/figures.hpp"

namespace adata::smf::figures {
namespace {

/// The mean over each pair of bins. A site is not paired with itself.
std::vector<double> binned_pairs(const Array& matrix, const std::vector<Range>& bins) {
  const Index sites = matrix.length();
  const Index least_rows = ceil_div(Index{1} << 20, sites);
  Range held;
  std::vector<double> band;
  std::vector<double> means;
  for (const Range rows : bins) {
    if (rows.begin < held.begin || rows.end > held.end) {
      held = {rows.begin, std::min(std::max(rows.end, rows.begin + least_rows), sites)};
      band = layout::values_as<double>(matrix.read_rows(held), DType::Float64);
    }
    for (const Range columns : bins) {
      double sum = 0;
      double count = 0;
      for (Index i = rows.begin; i < rows.end; ++i) {
        for (Index j = columns.begin; j < columns.end; ++j) {
          const double value = band[(i - held.begin) * sites + j];
          if (i == j || !std::isfinite(value)) continue;
          sum += value;
          ++count;
        }
      }
      means.push_back(count > 0 ? sum / count : NAN);
    }
  }
  return means;
}

Json paint_pairs(const std::string& method, std::vector<double> values, Index width) {
  if (method == "relative_risk") {
    for (double& value : values) value = std::log2(value);
  }
  std::vector<double> sizes(values.size());
  std::ranges::transform(values, sizes.begin(), [](double value) { return std::abs(value); });
  // A few extreme pairs must not wash out the rest. The limit has two digits.
  const double most = numeric::quantile(std::move(sizes), 0.99);
  const double unit = most > 0 ? std::pow(10.0, 1 - std::floor(std::log10(most))) : 1;
  const double limit = most > 0 ? std::ceil(most * unit) / unit : 1;
  const ColourScale scale = method == "pearson" || method == "relative_risk"
                                ? ColourScale::diverging(-limit, limit)
                                : ColourScale::rising(limit);
  Pixels pixels(values.size());
  std::ranges::transform(values, pixels.begin(), scale);
  return scale.describe(pixels, width);
}

Json describe_curve(const Page& page, const std::string& sites, const LagCurve& stored) {
  // Lag 0 is 1 by definition, and would flatten the rest.
  const Bins lags({1, std::ssize(stored.means)}, page.scaled(200));
  Json curve = Json::array();
  for (Index i = 0; i < lags.count(); ++i) {
    double sum = 0;
    double weight = 0;
    for (Index lag = lags[i].begin; lag < lags[i].end; ++lag) {
      if (!std::isfinite(stored.means[lag])) continue;
      sum += stored.means[lag] * static_cast<double>(stored.pairs[lag]);
      weight += static_cast<double>(stored.pairs[lag]);
    }
    curve.push_back(rounded(weight > 0 ? sum / weight : NAN, 4));
  }
  return {{"sites", sites}, {"step", lags.step}, {"end", lags.span.end}, {"values", curve}};
}

}  // namespace

void add_embeddings(const Page& page, Json& references) {
  const numeric::Points places = layout::read_embedding(page.dataset).layout;
  if (places.dimensions < 2) return;
  std::map<std::string, Index> samples;
  for (const std::string& sample : page.experiment.cohort_samples) samples.emplace(sample, 0);
  for (Index number = 0; auto& entry : samples) entry.second = number++;

  constexpr Index kPointsInAll = 40'000;
  constexpr Index kPointsInOne = 5000;
  const Index groups = std::max<Index>(std::ssize(references), 1);
  const Index most = std::min(kPointsInOne, ceil_div(kPointsInAll, groups));
  for (std::size_t i = 0; i < references.size(); ++i) {
    std::vector<Index> rows = page.experiment.groups[i].rows;
    std::erase_if(rows, [&](Index row) {
      return !page.is_used(row) || !std::isfinite(places[row][0] + places[row][1]);
    });
    if (rows.empty()) continue;
    Json points = Json::array();
    for (const Index row : numeric::spread(rows, most).chosen) {
      points.push_back({rounded(places[row][0], 2), rounded(places[row][1], 2), page.clusters[row],
                        samples[page.experiment.cohort_samples[row]]});
    }
    references[i]["umap"] = {{"reads", rows.size()}, {"points", std::move(points)}};
  }
}

std::vector<Json> describe_autocorrelations(const Page& page) {
  std::vector<CohortName> cohorts;
  cohorts.reserve(page.panels.size());
  for (const Panel& panel : page.panels) cohorts.push_back(panel.cohort.name);
  const layout::LagCurves stored = layout::read_lag_curves(page.dataset, cohorts);
  std::vector<Json> panels(cohorts.size(), Json::array());
  for (std::size_t i = 0; i < cohorts.size(); ++i) {
    for (const auto& [sites, curve] : stored.at(cohorts[i])) {
      if (curve.means.size() > 1) panels[i].push_back(describe_curve(page, sites, curve));
    }
  }
  return panels;
}

std::vector<Json> describe_repeat_lengths(const Page& page) {
  std::vector<Json> panels(page.panels.size(), Json::object());
  for (const RepeatLength& one : layout::read_repeat_lengths(page.dataset)) {
    if (const auto panel = page.find_panel(one.cohort))
      panels[*panel][one.sites] = rounded(one.median, 1);
  }
  return panels;
}

Json describe_site_pairs(const Page& page, const Cohort& cohort) {
  Json figures = Json::array();
  const auto [sites, matrices] = layout::read_site_pairs(page.dataset, cohort.name);
  if (sites.empty()) return figures;
  // Bins narrower than the usual gap between sites would mostly be empty.
  const Bins bins({sites.front(), sites.back() + 1},
                  std::min(page.scaled(200), 2 * std::ssize(sites)));
  for (const auto& [method, matrix] : matrices) {
    std::vector<double> means = binned_pairs(*matrix, bins.members(sites));
    figures.push_back({{"method", method},
                       {"sites", sites.size()},
                       {"begin", bins.span.begin},
                       {"end", bins.span.end},
                       {"step", bins.step},
                       {"picture", paint_pairs(method, std::move(means), bins.count())}});
  }
  return figures;
}

}  // namespace adata::smf::figures
