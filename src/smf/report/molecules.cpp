#include <algorithm>
#include <cmath>
#include <map>

#include "numeric/spread.hpp"
#include "numeric/tally.hpp"
#include "smf/report/figures.hpp"
#include "smf/report/leaf_order.hpp"

namespace adata::smf::figures {
namespace {

/// Lines as coarse profiles, which tell where a molecule is open better than single calls do. A
/// stretch without calls takes the mean of the other lines.
numeric::Points coarse_profiles(const PanelLayer& layer, const std::vector<Index>& lines) {
  numeric::Points points(std::ssize(lines), PanelLayer::kStretches);
  for (Index k = 0; k < PanelLayer::kStretches; ++k) {
    numeric::Tally all;
    for (const Index line : lines) {
      if (const float share = layer.lines[line].shares[k]; !std::isnan(share)) all += {share, 1};
    }
    for (Index i = 0; i < points.count && all.calls > 0; ++i) {
      const float share = layer.lines[lines[i]].shares[k];
      points[i][k] = std::isnan(share) ? static_cast<float>(all.share()) : share;
    }
  }
  return points;
}

/// The lines of a panel, with like ones together in each cluster.
std::vector<Index> arranged(const Page& page, const Panel& panel, const PanelLayer& guide) {
  if (panel.by_position) return numeric::first_indices(std::ssize(panel.shown));
  std::map<std::string, std::vector<Index>> clusters;
  for (const Index row : panel.shown) clusters[page.clusters[row]].push_back(page.places[row].line);
  std::vector<Index> order;
  for (const auto& [label, lines] : clusters) {
    for (const Index i : leaf_order(coarse_profiles(guide, lines))) order.push_back(lines[i]);
  }
  return order;
}

Json describe_layer(const PanelLayer& layer, const std::vector<Index>& order) {
  Runs values;
  for (const Index line : order) values.add(layer.lines[line].values);
  return {{"ones", Runs(layer.ones).describe()},
          {"known", Runs(layer.known).describe()},
          {"values", values.describe()}};
}

Json describe_molecule(const Page& page, Index row, Range window, const Facts& facts) {
  const auto offsets = [&](Range range) {
    const Range part = clamped(range, window);
    return Json::array({part.begin - window.begin, part.end - window.begin});
  };
  Json told = Json::array();
  for (const auto& [label, texts] : facts.texts) told.push_back(texts[row]);
  for (const auto& [label, numbers] : facts.numbers) told.push_back(rounded(numbers[row]));
  return {{"name", facts.names[row]},
          {"cluster", page.clusters[row]},
          {"span", offsets(page.experiment.reads[row].span)},
          {"gap", offsets(page.experiment.reads[row].gap)},
          {"facts", std::move(told)}};
}

/// In whole units, made odd so that 0 can stand for NaN.
Index in_units(float value, float units) {
  constexpr float kGreatest = 1e6;
  return std::isnan(value) ? 0
                           : 1 + 2 * std::lround(units * std::clamp(value, -kGreatest, kGreatest));
}

void add_features(std::vector<Feature> features, Index first_offset, Numbers& numbers) {
  std::ranges::sort(features, {}, &Feature::begin);
  numbers.add(std::ssize(features));
  for (Index end = first_offset; const Feature& feature : features) {
    numbers.add(feature.begin - end);
    numbers.add(feature.offsets().size());
    numbers.add(2 * feature.size_class + static_cast<int>(feature.touches_end));
    numbers.add(in_units(feature.confidence.score, 10));
    numbers.add(in_units(feature.confidence.posterior, 100));
    end = feature.end;
  }
}

}  // namespace

Json describe_panel(const Page& page, const Panel& panel, const PanelLayers& layers,
                    const PanelFeatures& features, const Facts& facts) {
  const Range window = page.loci[panel.locus].window;
  const std::vector<Index> order =
      arranged(page, panel, layers.states ? *layers.states : layers.calls.at(0));
  Json molecules = Json::array();
  Numbers listed;
  Runs posteriors;
  for (const Index line : order) {
    molecules.push_back(describe_molecule(page, panel.shown[line], window, facts));
    add_features(features.lines[line], window.begin, listed);
    if (!layers.posteriors.empty()) posteriors.add(layers.posteriors[line]);
  }
  Json calls = Json::array();
  for (const PanelLayer& layer : layers.calls) calls.push_back(describe_layer(layer, order));

  Json figure = describe_place(panel);
  figure.update({{"haplotype", panel.haplotype},
                 {"reads", panel.rows.size()},
                 {"byPosition", panel.by_position},
                 {"molecules", packed(json_text(molecules))},
                 {"calls", std::move(calls)},
                 {"states", layers.states ? describe_layer(*layers.states, order) : Json()},
                 {"features", listed.describe()},
                 {"posteriors", layers.posteriors.empty() ? Json() : posteriors.describe()},
                 {"sizes", describe_sizes(features)}});
  return figure;
}

}  // namespace adata::smf::figures
