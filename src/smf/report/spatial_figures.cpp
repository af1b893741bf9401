#include "smf/report/spatial_figures.hpp"

#include <algorithm>
#include <cmath>

#include "numeric/spread.hpp"
#include "smf/report/numbers.hpp"
#include "smf/report/picture.hpp"

namespace adata::smf::figures {
namespace {

/// Each kind's entry for a cohort in uns[name][kind][sample][reference strand].
template <class Kind>
Named<const Kind*> results_for(const Plan& plan, const Cohort& cohort, const char* name) {
  Named<const Kind*> results;
  const auto* kinds = find_as<Mapping>(plan.experiment.dataset.uns, name);
  if (kinds == nullptr) return results;
  for (const std::string& kind : kinds->names()) {
    const Element* found = find_at(
        *kinds, {kind, uns_key(cohort.sample), uns_key(plan.experiment.groups[cohort.group].name)});
    if (found != nullptr && found->as<Kind>() != nullptr) results.set(kind, found->as<Kind>());
  }
  return results;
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
      band = as_doubles(matrix.read_rows(held));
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
  const double most = quantile(std::move(sizes), 0.99);
  const double unit = most > 0 ? std::pow(10.0, 1 - std::floor(std::log10(most))) : 1;
  const double limit = most > 0 ? std::ceil(most * unit) / unit : 1;
  const ColourScale scale = method == "pearson" || method == "relative_risk"
                                ? ColourScale::diverging(-limit, limit)
                                : ColourScale::rising(limit);
  Pixels pixels(values.size());
  std::ranges::transform(values, pixels.begin(), scale);
  return scale.describe(pixels, width);
}

}  // namespace

void add_embeddings(const Plan& plan, Json& references) {
  const auto* stored = find_as<ArrayPtr>(plan.experiment.dataset.obsm, "X_umap");
  if (stored == nullptr || !is_real_matrix(*stored) || (*stored)->shape()[1] < 2) return;
  const std::vector<double> places =
      as_doubles((*stored)->read({{0, 0}, {(*stored)->length(), 2}}));
  std::map<std::string, Index> samples;
  for (const std::string& sample : plan.samples) samples.emplace(sample, 0);
  for (Index number = 0; auto& entry : samples) entry.second = number++;

  constexpr Index kPointsInAll = 40'000;
  constexpr Index kPointsInOne = 5000;
  const Index groups = std::max<Index>(std::ssize(references), 1);
  const Index most = std::min(kPointsInOne, ceil_div(kPointsInAll, groups));
  for (std::size_t i = 0; i < references.size(); ++i) {
    std::vector<Index> rows = plan.experiment.groups[i].rows;
    std::erase_if(rows, [&](Index row) {
      return !plan.reads[row].used || !std::isfinite(places[2 * row] + places[2 * row + 1]);
    });
    if (rows.empty()) continue;
    Json points = Json::array();
    for (const Index row : numeric::spread(rows, most).chosen) {
      points.push_back({rounded(places[2 * row], 2), rounded(places[2 * row + 1], 2),
                        plan.clusters[row], samples[plan.samples[row]]});
    }
    references[i]["umap"] = {{"reads", rows.size()}, {"points", std::move(points)}};
  }
}

Json describe_autocorrelation(const Plan& plan, const Cohort& cohort) {
  Json curves = Json::array();
  for (const auto& [sites, stored] : results_for<Table>(plan, cohort, "autocorrelation")) {
    const StoredTable table(*stored, "uns/autocorrelation/" + sites);
    if (table.length() < 2) continue;
    const std::vector<double> values = table.numbers("autocorrelation");
    const std::vector<double> pairs = table.numbers("pairs");
    // Lag 0 is 1 by definition, and would flatten the rest.
    const Bins lags({1, table.length()}, plan.scaled(200));
    Json curve = Json::array();
    for (Index i = 0; i < lags.count(); ++i) {
      double sum = 0;
      double weight = 0;
      for (Index lag = lags[i].begin; lag < lags[i].end; ++lag) {
        if (!std::isfinite(values[lag])) continue;
        sum += values[lag] * pairs[lag];
        weight += pairs[lag];
      }
      curve.push_back(rounded(weight > 0 ? sum / weight : NAN, 4));
    }
    curves.push_back(
        {{"sites", sites}, {"step", lags.step}, {"end", lags.span.end}, {"values", curve}});
  }
  return curves;
}

std::vector<Json> describe_repeat_lengths(const Plan& plan) {
  std::vector<Json> panels(plan.panels.size(), Json::object());
  const auto* stored = find_as<Table>(plan.experiment.dataset.uns, "repeat_length");
  if (stored == nullptr) return panels;
  const StoredTable table(*stored, "uns/repeat_length");
  const std::vector<std::string> sites = table.texts("sites");
  const std::vector<std::string> samples = table.texts("sample");
  const std::vector<std::string> strands = table.texts("reference_strand");
  const std::vector<double> medians = table.numbers("median");
  for (std::size_t i = 0; i < sites.size(); ++i) {
    if (const auto panel = plan.find_panel(samples[i], strands[i]))
      panels[*panel][sites[i]] = rounded(medians[i], 1);
  }
  return panels;
}

Json describe_site_pairs(const Plan& plan, const Cohort& cohort) {
  Json figures = Json::array();
  const ReadGroup& group = plan.experiment.groups[cohort.group];
  const Element* stored =
      find_at(plan.experiment.dataset.uns, {"positionwise_positions", uns_key(group.name)});
  const ArrayPtr* list = stored != nullptr ? stored->as<ArrayPtr>() : nullptr;
  if (list == nullptr || !is_real((*list)->dtype())) return figures;
  const Values positions = cast((*list)->read_all(), DType::Int64);
  const std::vector<Index> sites(positions.as<Index>().begin(), positions.as<Index>().end());
  if (sites.empty()) return figures;
  const auto refuse = [&](const std::string& element) {
    throw Error(Code::Mismatch, {{}, element}, "does not fit the sites of " + group.name,
                "Run `adata smf spatial` again");
  };
  if (!std::ranges::is_sorted(sites) || sites.front() < 0 ||
      sites.back() == std::numeric_limits<Index>::max())
    refuse("uns/positionwise_positions");

  // Bins narrower than the usual gap between sites would mostly be empty.
  const Bins bins({sites.front(), sites.back() + 1},
                  std::min(plan.scaled(200), 2 * std::ssize(sites)));
  for (const auto& [method, matrix] : results_for<ArrayPtr>(plan, cohort, "positionwise_result")) {
    if ((*matrix)->shape() != Shape(2, std::ssize(sites)) || !is_real((*matrix)->dtype()))
      refuse("uns/positionwise_result/" + method);
    std::vector<double> means = binned_pairs(**matrix, bins.members(sites));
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
