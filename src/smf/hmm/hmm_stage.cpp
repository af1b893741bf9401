#include "smf/hmm/hmm_stage.hpp"

#include <algorithm>

#include "adata/views.hpp"
#include "io/input_file.hpp"
#include "model/columns.hpp"
#include "runtime/progress.hpp"
#include "smf/hmm/feature_peaks.hpp"
#include "smf/hmm/feature_views.hpp"
#include "smf/hmm/fit_models.hpp"
#include "smf/hmm/stored_models.hpp"
#include "smf/unsequenced.hpp"

namespace adata::smf {
namespace {

DecodeOptions decode_options(const Settings& settings) {
  const double threshold = settings.number("hmm_annotation_threshold").value_or(0.5);
  if (threshold < 0.5 || threshold == 1) {
    throw UsageError("--min-posterior would put a base in both states, or none in either",
                     "Give a number from 0.5 to under 1");
  }
  return {settings.truth("hmm_use_viterbi"), static_cast<float>(threshold)};
}

std::vector<SiteType> access_types(const Experiment& experiment, Settings& settings) {
  std::vector<SiteType> types = site_types_named(settings.list("hmm_methbases"));
  if (types.empty()) types = experiment.access_types();
  // A site of two types then has the emission of the narrower.
  std::ranges::sort(types);
  settings.settle("hmm_methbases", names_of(types));
  return types;
}

/// Fits a track's models, or takes them from the file that the settings name.
void give_models(Track& track, const Experiment& experiment, const std::vector<Cohort>& cohorts,
                 const FitPlan& plan, Settings& settings, Task& task) {
  const std::string path = settings.text("hmm_models_path");
  if (path.empty()) {
    track.models = fit_models(track, experiment, cohorts, plan, task);
    return;
  }
  within({path, {}}, [&] {
    track.models = load_models(open({path}, task), track, experiment, cohorts, task);
    const numeric::Transitions stored = track.models.front().model.transitions;
    if (settings.is_given("hmm_transitions") && stored != plan.start.transitions)
      throw Error(Code::Mismatch, "holds " + name_of(stored) + " models",
                  "Leave out --transitions");
    settings.settle("hmm_transitions", name_of(stored));
  });
}

void report_unused(const Settings& settings, const FitPlan& plan, Summary& summary) {
  const auto unused = [&](const char* name, const char* reason) {
    if (settings.is_given(name) && !settings.text(name).empty())
      summary.warn(Code::OptionUnused, settings.flag_of(name),
                   std::string("is not used ") + reason);
  };
  if (settings.truth("hmm_use_viterbi")) unused("hmm_annotation_threshold", "with --viterbi");
  if (!settings.text("hmm_models_path").empty()) {
    for (const char* name :
         {"hmm_fit_strategy", "hmm_min_fit_reads", "hmm_max_fit_reads", "hmm_init_emission_probs",
          "hmm_init_transition_probs", "hmm_init_start_probs"})
      unused(name, "with --models");
  } else if (plan.start.transitions == numeric::Transitions::Distance) {
    unused("hmm_init_start_probs", "by the distance model, which begins in equilibrium");
  }
}

/// uns.hmm_layers names them, so that a later run can take them away.
void replace_optional_layers(const AnnotationPtr& annotation, Experiment& experiment,
                             const std::vector<std::string>& wanted) {
  Dataset& dataset = experiment.dataset;
  if (const auto earlier = dataset.uns.take("hmm_layers"); earlier && earlier->as<ArrayPtr>()) {
    for (const std::string& name : read_texts(*earlier)) dataset.layers.take(name);
  }
  if (wanted.empty()) return;
  const Mapping offered = optional_layers(annotation, experiment);
  Mapping chosen;
  for (const std::string& word : wanted) {
    const auto is_meant = [&](const std::string& name) {
      return word == "all" || name == word ||
             std::ranges::any_of(annotation->tracks(), [&](const TrackPtr& track) {
               return name == track->label() + "_" + word;
             });
    };
    if (std::ranges::none_of(offered.names(), is_meant)) {
      throw UsageError("--feature-layers names " + word + ", which this run does not make",
                       "Give all, posterior_modified, a class or all_GROUP_features; the last two "
                       "may end in _merged, _lengths or both");
    }
    for (const auto& [name, layer] : offered) {
      if (is_meant(name)) chosen.set(name, dataset.layers.set(name, layer));
    }
  }
  dataset.uns.set("hmm_layers", text_list(chosen.names()));
}

void summarise_annotation(const Annotation& annotation, Index rows, const Settings& settings,
                          Summary& summary) {
  summary.state("hmm_sites", settings.text("hmm_methbases"));
  summary.state("transitions", name_of(annotation.access->models.front().model.transitions));
  Index decoded = 0;
  for (Index row = 0; row < rows; ++row) decoded += annotation.access->is_decoded(row) ? 1 : 0;
  summary.count("decoded_reads", decoded);
  if (const Index others = annotation.access->reads_with_calls() - decoded; others > 0)
    summary.count("one_state_reads", others);
  Index models = 0;
  Index pooled = 0;
  for (const TrackPtr& track : annotation.tracks()) {
    models += std::ranges::count_if(track->models, &CohortModel::has_states);
    pooled += std::ranges::count(track->models, true, &CohortModel::pooled);
  }
  summary.count("models", models);
  summary.count("pooled_models", pooled);
  summary.count("features", annotation.features.size());
}

void call_footprints(Experiment& experiment, Settings& settings, const FitPlan& plan,
                     const DecodeOptions& options, Task& task) {
  const auto annotation = std::make_shared<Annotation>(Annotation{{settings, experiment.modality}});
  const std::vector<Cohort> cohorts = experiment.cohorts_to_analyse();

  Progress& progress = task.progress();
  progress.expect(3);
  progress.begin_step("models", 2);
  const std::vector<Range> gaps = unsequenced_gaps(experiment, task);
  const auto track_of = [&](const std::vector<SiteType>& types) -> TrackPtr {
    const auto track = std::make_shared<Track>(experiment, cohorts, types, gaps, task);
    if (track->reads_with_calls() == 0) return nullptr;
    give_models(*track, experiment, cohorts, plan, settings, task);
    return track;
  };
  const std::vector<SiteType> types = access_types(experiment, settings);
  annotation->access = track_of(types);
  if (!annotation->access) throw no_calls_at(settings.list("hmm_methbases"), "--hmm-sites");
  if ((flags_of(experiment.targets()) & ~flags_of(types) & flag_of(SiteType::CpG)) != 0)
    annotation->methylation = track_of({SiteType::CpG});
  store_models(annotation->tracks(), cohorts, experiment);
  replace_optional_layers(annotation, experiment, settings.list("hmm_layers"));

  progress.begin_step("footprints", 1);
  annotate(*annotation, std::ssize(experiment.places), options, task);
  summarise_annotation(*annotation, std::ssize(experiment.places), settings, task.summary());
  add_peaks(*annotation, experiment, task);
  experiment.dataset.layers.set("hmm_state_calls", state_calls(annotation, experiment));
  experiment.dataset.uns.set("hmm_features", feature_table(annotation, experiment));
  experiment.dataset.uns.set("hmm_annotated", bool_scalar(true));
}

}  // namespace

Outcome run_hmm(StageJob job, Task& task) {
  Settings settings(job.options);
  const FitPlan plan(settings);
  const DecodeOptions options = decode_options(settings);
  report_unused(settings, plan, task.summary());
  std::vector<Path> models;
  if (const std::string path = settings.text("hmm_models_path"); !path.empty())
    check_exists(models.emplace_back(path));
  return advance_stage(job, {"spatial", "hmm"}, models, task, [&](Experiment& experiment) {
    call_footprints(experiment, settings, plan, options, task);
  });
}

}  // namespace adata::smf
