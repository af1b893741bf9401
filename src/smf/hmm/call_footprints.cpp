#include "smf/hmm/call_footprints.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "adata/convert.hpp"
#include "runtime/progress.hpp"
#include "smf/hmm/feature_peaks.hpp"
#include "smf/hmm/feature_views.hpp"
#include "smf/hmm/fit_models.hpp"
#include "smf/hmm/stored_models.hpp"
#include "smf/layout/hmm.hpp"

namespace adata::smf {
namespace {

MarkModels models_for(const MarkCalls& calls, const HmmOptions& options, Task& task) {
  if (options.models.empty()) return fit_models(calls, options, task);
  const std::string file = options.models.string();
  const std::vector<ModelRecord> stored =
      within({file, {}}, [&] { return layout::read_models(open({options.models}, task)); });
  if (stored.empty())
    throw Error(Code::Missing, {file, {}}, fmt::format("has no {}", layout::kModelsPath),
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

}  // namespace

HmmResults call_footprints(const PreprocessedPtr& experiment, const HmmOptions& options,
                           Task& task) {
  const auto annotation = std::make_shared<Annotation>(Annotation{{options, experiment->modality}});
  Progress& progress = task.progress();
  progress.expect(3);
  progress.begin_step("models", 2);
  annotation->access = mark_at(experiment, options.hmm_sites, options, task);
  if (!annotation->access) throw no_calls_at(options.hmm_sites, "hmm_sites");
  if ((flags_of(experiment->targets) & ~flags_of(options.hmm_sites) & flag_of(SiteType::CpG)) != 0)
    annotation->methylation = mark_at(experiment, {SiteType::CpG}, options, task);
  HmmResults results{.models = records_of(annotation->marks()),
                     .states = state_calls(annotation),
                     .layers = optional_layers(annotation, options.feature_layers),
                     .features = {annotation, &annotation->features}};
  for (const SizeClass& one : annotation->sets.classes()) {
    const MarkPtr& mark = annotation->mark_of(one.group);
    results.classes.push_back({one.name, one.group, mark ? mark->label() : ""});
  }

  progress.begin_step("footprints", 1);
  annotate(*annotation, task);
  results.peaks = find_feature_peaks(*annotation, task);
  summarise_footprints(*annotation->access, results, task.summary());
  return results;
}

}  // namespace adata::smf
