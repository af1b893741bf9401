#include <algorithm>

#include "smf/layout/features.hpp"
#include "smf/layout/hmm.hpp"
#include "smf/options/size_classes.hpp"
#include "smf/report/figures.hpp"

namespace adata::smf::figures {
namespace {

void add_feature(const Page& page, const Feature& feature, std::vector<PanelFeatures>& panels) {
  const Page::Place& place = page.places[feature.row];
  if (place.panel < 0 || feature.merged || feature.group == FeatureGroup::CpG ||
      clamped(feature.offsets(), page.loci[page.panels[place.panel].locus].window).empty())
    return;
  PanelFeatures& panel = panels[place.panel];
  if (place.line >= 0) panel.lines[place.line].push_back(feature);
  // The true length of a feature that reaches a read's end or gap is unknown.
  if (!feature.touches_end)
    ++panel.lengths[static_cast<std::size_t>(feature.group)]
                   [std::min(feature.offsets().size(), PanelFeatures::kLongest)];
}

Json describe_class(const std::string& name, const std::vector<FeatureSet>& sets) {
  for (const auto& [group, classes] : sets) {
    const auto found = std::ranges::find(classes, name, &LengthClass::name);
    if (found == classes.end()) continue;
    const Json below = found->below == LengthClass::kUnbounded ? Json() : Json(found->below);
    return {{"name", name},
            {"isFootprint", group == FeatureGroup::Footprint},
            {"lengths", {{"least", found->least}, {"below", below}}}};
  }
  return {{"name", name}, {"isFootprint", false}, {"lengths", nullptr}};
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

DrawnFeatures read_features(const Page& page, Task& task) {
  DrawnFeatures drawn;
  for (const Panel& panel : page.panels)
    drawn.panels.emplace_back().lines.resize(panel.shown.size());
  const auto stored = layout::StoredFeatures::find(page.dataset, page.experiment, task.summary());
  if (!stored) return drawn;
  for (PanelFeatures& panel : drawn.panels)
    panel.lengths.fill(std::vector<Index>(PanelFeatures::kLongest + 1));
  std::vector<bool> has_footprints(stored->classes().size());
  stored->for_each(task, [&](const Feature& feature) {
    if (feature.group == FeatureGroup::Footprint) has_footprints[feature.size_class] = true;
    add_feature(page, feature, drawn.panels);
  });
  const auto sets = with_usual_sets(page.options.hmm.feature_sets, page.experiment.modality);
  for (std::size_t i = 0; i < has_footprints.size(); ++i) {
    drawn.classes.push_back(describe_class(stored->classes()[i], sets));
    // A joined file has classes that its history does not.
    if (has_footprints[i]) drawn.classes.back()["isFootprint"] = true;
  }
  return drawn;
}

Json describe_sizes(const PanelFeatures& features) {
  constexpr Index kStep = 5;
  Json figures = Json::array();
  for (std::size_t group = 0; group < features.lengths.size(); ++group) {
    const std::vector<Index>& lengths = features.lengths[group];
    if (lengths.empty()) continue;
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
  ModelFigures figures{std::vector<Json>(page.cohorts.size(), Json::array())};
  std::map<std::shared_ptr<const numeric::LengthModel>, std::size_t> numbers;
  for (const ModelRecord& record : layout::read_models(page.dataset)) {
    const auto cohort = page.find_cohort(record.cohort);
    if (!cohort) continue;
    Json model{{"sites", record.sites},
               {"site_types", record.site_types},
               {"transitions", name_of(record.decoder)},
               {"fitted_to", name_of(record.origin.fitted_to)},
               {"pooled", record.origin.pooled},
               {"reads", record.origin.reads},
               {"parameters", Json::object()},
               {"log_likelihoods", Json::array()}};
    for (const auto& [name, value] : record.parameters.numbers)
      model["parameters"][name] = rounded(value, 8);
    for (const double value : record.origin.log_likelihoods)
      model["log_likelihoods"].push_back(rounded(value, 1));
    if (const auto& learned = record.parameters.learned) {
      if (numbers.try_emplace(learned, numbers.size()).second)
        figures.learned.push_back(describe_learned(*learned));
      model["learned"] = numbers.at(learned);
    }
    figures.cohorts[*cohort].push_back(std::move(model));
  }
  return figures;
}

}  // namespace adata::smf::figures
