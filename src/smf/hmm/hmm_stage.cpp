#include <algorithm>

#include "adata/convert.hpp"
#include "io/input_file.hpp"
#include "runtime/progress.hpp"
#include "smf/hmm/feature_views.hpp"
#include "smf/hmm/models.hpp"
#include "smf/hmm/peaks.hpp"
#include "smf/layout/hmm.hpp"
#include "smf/stages.hpp"

namespace adata::smf {
namespace {

void warn_of_unused(const HmmOptions& options, Summary& summary) {
  const auto unused = [&](const auto& given, const char* option, const std::string& reason) {
    if (given) summary.warn(Code::OptionUnused, option, "is not used " + reason);
  };
  if (options.viterbi) unused(options.min_posterior.given, "[[min_posterior]]", "with [[viterbi]]");
  if (!options.models.empty()) {
    const std::string reason = "with [[models]]";
    unused(options.fit_strategy.given, "[[fit_strategy]]", reason);
    unused(options.min_fit_reads.given, "[[min_fit_reads]]", reason);
    unused(options.max_fit_reads.given, "[[max_fit_reads]]", reason);
    unused(options.init_emissions.given, "[[init_emissions]]", reason);
    unused(options.init_transitions, "[[init_transitions]]", reason);
    unused(options.init_start, "[[init_start]]", reason);
  } else if (*options.transitions == TransitionModel::Distance) {
    unused(options.init_start, "[[init_start]]",
           "by the distance model, which begins in equilibrium");
  }
}

MarkModels models_for(const MarkCalls& calls, const HmmOptions& options, Task& task) {
  if (options.models.empty()) return fit_models(calls, options, task);
  const std::string file = options.models.string();
  const std::vector<ModelRecord> stored =
      within({file, {}}, [&] { return layout::read_models(open({options.models}, task)); });
  if (stored.empty())
    throw Error(Code::Missing, {file, {}}, std::string("has no ") + layout::kModelsPath,
                "Give [[models]] an hmm stage");
  return within({file, layout::kModelsPath},
                [&] { return reuse_models(stored, calls, options, task); });
}

/// Null if no read has a call at such a site.
MarkPtr mark_at(const PreprocessedPtr& experiment, const std::vector<SiteType>& types,
                const HmmOptions& options, Task& task) {
  MarkCalls calls(experiment, types, task);
  if (calls.reads_with_calls() == 0) return nullptr;
  MarkModels models = models_for(calls, options, task);
  return std::make_shared<const Mark>(std::move(calls), std::move(models));
}

void summarise_footprints(const Mark& access, const HmmResults& results, Summary& summary) {
  summary.state("hmm_sites", names_of(access.types()));
  summary.state("transitions", name_of(access.decoder->kind()));
  Index decoded = 0;
  for (Index row = 0; row < std::ssize(access.experiment().reads); ++row)
    decoded += access.is_decoded(row) ? 1 : 0;
  summary.count("decoded_reads", decoded);
  if (const Index others = access.reads_with_calls() - decoded; others > 0)
    summary.count("one_state_reads", others);
  const auto count_models = [&](auto test) {
    return std::ranges::count_if(results.models, test, &ModelRecord::origin);
  };
  summary.count("models", count_models(&ModelOrigin::has_states));
  summary.count("pooled_models", count_models(&ModelOrigin::pooled));
  summary.count("features", results.features->size());
  summary.count("peaks", std::ssize(results.peaks));
}

HmmResults call_footprints(const PreprocessedPtr& experiment, const HmmOptions& options,
                           Task& task) {
  Progress& progress = task.progress();
  progress.expect(3);
  progress.begin_step("models", 2);
  const MarkPtr access = mark_at(experiment, options.hmm_sites, options, task);
  if (!access) throw no_calls_at(options.hmm_sites, "hmm_sites");
  const SiteFlags other_targets = flags_of(experiment->targets) & ~flags_of(options.hmm_sites);
  const MarkPtr methylation = (other_targets & flag_of(SiteType::CpG)) != 0
                                  ? mark_at(experiment, {SiteType::CpG}, options, task)
                                  : nullptr;

  // The layers are lazy, and come first so that a wrong name fails before the reads are decoded.
  const auto annotation = std::make_shared<Annotation>(access, methylation, options);
  HmmResults results;
  results.models = records_of(annotation->marks());
  results.states = state_calls(annotation);
  results.layers = optional_layers(annotation, options.feature_layers);
  results.features = {annotation, &annotation->features};
  for (const SizeClass& one : annotation->classes) {
    const MarkPtr& mark = annotation->mark_of(one.group);
    results.classes.push_back({one.name, one.group, mark ? mark->label() : ""});
  }

  progress.begin_step("footprints", 0.8);
  annotate(*annotation, task);
  progress.begin_step("peaks", 0.2);
  results.peaks = find_feature_peaks(*annotation, task);
  summarise_footprints(*access, results, task.summary());
  return results;
}

}  // namespace

Outcome run_hmm(StageRequest request, Task& task) {
  check_request(request, task);
  HmmOptions& options = request.options.hmm;
  warn_of_unused(options, task.summary());
  std::vector<Path> models;
  if (!options.models.empty()) check_exists(models.emplace_back(options.models));
  return advance_stage(request, Stages::Hmm, models, task, [&](Dataset& dataset) {
    const PreprocessedPtr experiment = layout::read_preprocessed(dataset, task);
    if (options.hmm_sites.empty()) options.hmm_sites = experiment->access_types();
    // A site of two types then has the emission of the narrower.
    std::ranges::sort(options.hmm_sites);
    const HmmResults results = call_footprints(experiment, options, task);
    layout::write_hmm(dataset, experiment, results);
    // The history records the kind that was used, which stored models decide.
    options.transitions.fallback = results.models.front().decoder;
  });
}

}  // namespace adata::smf
