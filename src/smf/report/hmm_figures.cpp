#include <algorithm>

#include "smf/layout/features.hpp"
#include "smf/layout/hmm.hpp"
#include "smf/report/figures.hpp"

namespace adata::smf::figures {
namespace {

/// `kind` is the position of its class in kFootprintClasses, or past their end.
void add_feature(const Page& page, const Feature& feature, std::size_t kind,
                 std::vector<PanelFeatures>& panels) {
  const Page::Place& place = page.places[feature.row];
  // The true length of a feature that reaches a read's end or gap is unknown, and so is its class.
  if (place.panel < 0 || feature.touches_end || feature.merged ||
      feature.group == FeatureGroup::CpG)
    return;
  PanelFeatures& panel = panels[place.panel];
  const Range span = feature.offsets();
  ++panel.lengths[static_cast<std::size_t>(feature.group)]
                 [std::min(span.size(), PanelFeatures::kLongest)];
  if (place.line < 0 || kind == kFootprintClasses.size()) return;
  const Bins columns = page.heatmap_columns(page.panels[place.panel].cohort.group);
  const auto column_of = [&](Index at) {
    return (std::clamp(at, columns.span.begin, columns.span.end - 1) - columns.span.begin) /
           columns.step;
  };
  for (Index i = column_of(span.begin); i <= column_of(span.end - 1); ++i) {
    const Index middle = (columns[i].begin + columns[i].end) / 2;
    if (span.begin <= middle && middle < span.end)
      panel.classes[place.line * columns.count() + i] = 1 + kind;
  }
}

Json describe_learned(const numeric::LengthModel& model) {
  Json json{{"step", numeric::kStepBases},
            {"spread", rounded(model.activity_spread, 2)},
            {"contexts", Json::array()}};
  for (const auto& kinds : {numeric::kAccessibleKinds, numeric::kProtectedKinds}) {
    const numeric::RunLengths lengths = model.runs.of_state(kinds);
    Json chances = Json::array();
    for (const double chance : lengths.chances) chances.push_back(rounded(chance, 5));
    json["lengths"].push_back(
        {{"chances", chances}, {"longer", rounded(lengths.survival().back(), 4)}});
  }
  for (int context = 0; context < numeric::kContexts; ++context) {
    if (model.context_shares[context] == 0) continue;
    json["contexts"].push_back({numeric::context_name(context),
                                rounded(model.rates[numeric::kAccessible][context], 3),
                                rounded(model.rates[numeric::kProtected][context], 3)});
  }
  return json;
}

}  // namespace

std::vector<PanelFeatures> read_features(const Page& page, Task& task) {
  std::vector<PanelFeatures> panels(page.panels.size());
  const auto stored = layout::StoredFeatures::find(page.dataset, page.experiment, task.summary());
  if (!stored) return panels;
  for (std::size_t i = 0; i < panels.size(); ++i) {
    const Panel& panel = page.panels[i];
    panels[i].classes.resize(panel.shown.size() * page.heatmap_columns(panel.cohort.group).count());
    panels[i].lengths.fill(std::vector<Index>(PanelFeatures::kLongest + 1));
  }
  std::vector<std::size_t> kinds;
  for (const std::string& name : stored->classes())
    kinds.push_back(std::ranges::find(kFootprintClasses, name, &FootprintClass::name) -
                    kFootprintClasses.begin());
  stored->for_each(task, [&](const Feature& feature) {
    add_feature(page, feature, kinds[feature.size_class], panels);
  });
  return panels;
}

Json describe_sizes(const PanelFeatures& features) {
  constexpr Index kStep = 5;
  Json figures = Json::array();
  for (std::size_t group = 0; group < features.lengths.size() && !features.classes.empty();
       ++group) {
    const std::vector<Index>& lengths = features.lengths[group];
    std::vector<Index> counts(PanelFeatures::kLongest / kStep);
    for (Index length = 0; length < PanelFeatures::kLongest; ++length)
      counts[length / kStep] += lengths[length];
    figures.push_back({{"group", kFeatureGroupNames[group]},
                       {"step", kStep},
                       {"counts", counts},
                       {"longer", lengths.back()}});
  }
  return figures;
}

ModelFigures describe_models(const Page& page) {
  ModelFigures figures{std::vector<Json>(page.panels.size(), Json::array())};
  std::map<std::shared_ptr<const numeric::LengthModel>, std::size_t> numbers;
  for (const ModelRecord& record : layout::read_models(page.dataset)) {
    const auto panel = page.find_panel(record.cohort);
    if (!panel) continue;
    Json model{{"sites", record.sites},
               {"site_types", record.site_types},
               {"transitions", name_of(record.decoder)},
               {"fitted_to", name_of(record.origin.fitted_to)},
               {"pooled", record.origin.pooled},
               {"reads", record.origin.reads}};
    for (const auto& [name, value] : record.parameters.numbers) model[name] = rounded(value, 8);
    for (const double value : record.origin.log_likelihoods)
      model["log_likelihoods"].push_back(rounded(value, 1));
    if (const auto& learned = record.parameters.learned) {
      if (numbers.try_emplace(learned, numbers.size()).second)
        figures.learned.push_back(describe_learned(*learned));
      model["learned"] = numbers.at(learned);
    }
    figures.panels[*panel].push_back(std::move(model));
  }
  return figures;
}

}  // namespace adata::smf::figures
