#include <algorithm>
#include <cmath>

#include "numeric/quantile.hpp"
#include "numeric/spread.hpp"
#include "smf/layout/spatial.hpp"
#include "smf/layout/stored_table.hpp"
#include "smf/model/in_parallel.hpp"
#include "smf/report/figures.hpp"

namespace adata::smf::figures {
namespace {

/// For each bin, its part of the ascending `sites`. A bin without any gets the nearest one within
/// reach of its middle, so that sparse sites draw as bands and not as specks.
std::vector<Range> members_of(const Bins& bins, const std::vector<Index>& sites) {
  constexpr Index kReach = 40;
  const auto rank = [&](Index at) { return std::ranges::lower_bound(sites, at) - sites.begin(); };
  std::vector<Range> all;
  for (Index i = 0; i < bins.count(); ++i) {
    Range inside{rank(bins[i].begin), rank(bins[i].end)};
    if (inside.empty()) {
      const auto distance = [&](Index site) {
        return std::abs(sites[site] - (bins[i].begin + bins[i].end) / 2);
      };
      const Index before = std::max<Index>(inside.begin - 1, 0);
      const Index after = std::min(inside.begin, std::ssize(sites) - 1);
      const Index nearest = distance(before) <= distance(after) ? before : after;
      if (distance(nearest) <= kReach) inside = {nearest, nearest + 1};
    }
    all.push_back(inside);
  }
  return all;
}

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

struct PairFigure {
  std::string method;
  Json place;
  std::vector<double> means;
};

std::vector<PairFigure> pair_figures(const Page& page, const DrawnCohort& cohort) {
  const auto [sites, matrices] = layout::read_site_pairs(page.dataset, cohort.name);
  const Range window =
      page.experiment.groups[cohort.group].positions_of(page.loci[cohort.locus].window);
  const auto first = std::ranges::lower_bound(sites, window.begin);
  const auto last = std::ranges::lower_bound(sites, window.end);
  if (last - first < 2) return {};
  // Bins narrower than the usual gap between sites would mostly be empty.
  const Bins bins =
      Bins::at_most(std::min(page.scaled(200), 2 * (last - first)), {*first, last[-1] + 1});
  const Json place{{"sites", last - first},
                   {"begin", bins.span.begin - window.begin},
                   {"end", bins.span.end - window.begin},
                   {"step", bins.step}};
  std::vector<PairFigure> figures;
  for (const auto& [method, matrix] : matrices) {
    std::vector<double> means = binned_pairs(*matrix, members_of(bins, sites));
    if (method == "relative_risk") {
      for (double& mean : means) mean = std::log2(mean);
    }
    figures.push_back({method, place, std::move(means)});
  }
  return figures;
}

/// A few extreme pairs must not wash out the rest. The limit has two digits.
double limit_of(std::vector<double> sizes) {
  const double most = numeric::quantile(std::move(sizes), 0.99);
  const double unit = most > 0 ? std::pow(10.0, 1 - std::floor(std::log10(most))) : 1;
  return most > 0 ? std::ceil(most * unit) / unit : 1;
}

Json describe_pairs(const PairFigure& figure, double high) {
  const double low = figure.method == "pearson" || figure.method == "relative_risk" ? -high : 0;
  Numbers levels;
  for (const double mean : figure.means) {
    const double share = std::clamp((mean - low) / (high - low), 0.0, 1.0);
    levels.add(std::isnan(share) ? 0 : 1 + std::lround(share * (kPairLevels - 1)));
  }
  Json json = figure.place;
  json.update(
      {{"method", figure.method}, {"levels", levels.describe()}, {"low", low}, {"high", high}});
  return json;
}

Json describe_curve(const Page& page, const std::string& sites, const LagCurve& stored) {
  // Lag 0 is 1 by definition, and would flatten the rest.
  const Bins lags = Bins::at_most(page.scaled(200), {1, std::ssize(stored.means)});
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

void add_embeddings(const Page& page, Json& loci) {
  const numeric::Points places = layout::read_embedding(page.dataset).layout;
  if (places.dimensions < 2) return;
  std::map<std::string, Index> samples;
  for (const std::string& sample : page.experiment.cohort_samples) samples.emplace(sample, 0);
  for (Index number = 0; auto& entry : samples) entry.second = number++;

  constexpr Index kPointsInAll = 40'000;
  constexpr Index kPointsInOne = 5000;
  const Index most = std::min(kPointsInOne, ceil_div(kPointsInAll, 2 * std::ssize(loci) + 1));
  for (std::size_t locus = 0; locus < loci.size(); ++locus) {
    for (std::size_t strand = 0; strand < page.loci[locus].groups.size(); ++strand) {
      std::vector<Index> rows = page.experiment.groups[page.loci[locus].groups[strand]].rows;
      std::erase_if(rows, [&](Index row) {
        return !page.is_used(row) || !std::isfinite(places[row][0] + places[row][1]);
      });
      if (rows.empty()) continue;
      Json points = Json::array();
      for (const Index row : numeric::spread(rows, most).chosen) {
        points.push_back({rounded(places[row][0], 2), rounded(places[row][1], 2),
                          page.clusters[row], samples[page.experiment.cohort_samples[row]]});
      }
      loci[locus]["strands"][strand]["umap"] = {{"reads", rows.size()}, {"points", points}};
    }
  }
}

std::vector<Json> describe_autocorrelations(const Page& page) {
  std::vector<CohortName> names(page.cohorts.size());
  std::ranges::transform(page.cohorts, names.begin(), &Cohort::name);
  const layout::LagCurves stored = layout::read_lag_curves(page.dataset, names);
  std::vector<Json> cohorts(names.size(), Json::array());
  for (std::size_t i = 0; i < names.size(); ++i) {
    for (const auto& [sites, curve] : stored.at(names[i])) {
      if (curve.means.size() > 1) cohorts[i].push_back(describe_curve(page, sites, curve));
    }
  }
  return cohorts;
}

std::vector<Json> describe_repeat_lengths(const Page& page) {
  std::vector<Json> cohorts(page.cohorts.size(), Json::object());
  for (const RepeatLength& one : layout::read_repeat_lengths(page.dataset)) {
    if (const auto cohort = page.find_cohort(one.cohort))
      cohorts[*cohort][one.sites] = rounded(one.median, 1);
  }
  return cohorts;
}

std::vector<Json> describe_site_pairs(const Page& page, Task& task) {
  std::vector<std::vector<PairFigure>> figures(page.cohorts.size());
  in_parallel(figures.size(), task,
              [&](std::size_t i) { figures[i] = pair_figures(page, page.cohorts[i]); });
  std::map<std::string, std::vector<double>> sizes;
  for (const std::vector<PairFigure>& own : figures) {
    for (const PairFigure& figure : own)
      std::ranges::transform(figure.means, std::back_inserter(sizes[figure.method]),
                             [](double mean) { return std::abs(mean); });
  }
  std::map<std::string, double> limits;
  for (auto& [method, own] : sizes) limits[method] = limit_of(std::move(own));

  std::vector<Json> cohorts(figures.size(), Json::array());
  in_parallel(figures.size(), task, [&](std::size_t i) {
    for (const PairFigure& figure : figures[i])
      cohorts[i].push_back(describe_pairs(figure, limits.at(figure.method)));
  });
  return cohorts;
}

}  // namespace adata::smf::figures
