#include <fmt/format.h>

#include <algorithm>

#include "core/text.hpp"
#include "numeric/quantile.hpp"
#include "runtime/progress.hpp"
#include "smf/input/sample_sheet.hpp"
#include "smf/layout/keys.hpp"
#include "smf/layout/spatial.hpp"
#include "smf/model/controls.hpp"
#include "smf/preprocess/deduplicate.hpp"
#include "smf/preprocess/embedding.hpp"
#include "smf/preprocess/enzyme_work.hpp"
#include "smf/preprocess/selection_bias.hpp"
#include "smf/stages.hpp"

namespace adata::smf {
namespace {

/// A read of under 100 bases is a fragment, unless the library's reads are that short.
void settle_least_length(const Experiment& experiment, Bounds& usual) {
  constexpr double kShortestMappable = 30;
  const double median = numeric::quantile(experiment.numbers(layout::kMappedLengthColumn), 0.5,
                                          numeric::Between::Higher);
  if (!std::isnan(median))
    usual.low = std::min(usual.low, std::max(std::floor(median / 2), kShortestMappable));
}

/// Sets the defaults that depend on the modality, or on what the reads have calls for.
void settle_defaults(const Experiment& experiment, Options& options, Summary& summary) {
  const Modality modality = experiment.modality;
  if (options.modality && options.modality != modality) {
    throw Error(
        Code::Mismatch,
        fmt::format("holds {} calls, not {}", name_of(modality), name_of(*options.modality)),
        "Correct the modality, or run `adata smf raw` again");
  }
  options.modality = modality;

  auto& [sites, max_missing, thresholds, filters, duplicates] = options.preprocess;
  settle_controls(experiment, options.controls, summary);
  if (sites.empty()) sites = experiment.usual_sites;
  if (modality == Modality::Deaminase) filters.c_modified.fallback = usual_modified_share(modality);
  settle_least_length(experiment, filters.mapped_length.fallback);
  if (duplicates.duplicate_distance.given) duplicates.duplicate_chance.fallback = kNoLimit;
  const bool asked = duplicates.no_duplicates.given || duplicates.duplicate_sites ||
                     duplicates.duplicate_distance.given;
  if (modality == Modality::Direct && !asked) {
    duplicates.no_duplicates.fallback = true;
    summary.info(Code::OptionUnused, "duplicates",
                 "not sought, as direct calls come from unamplified DNA; [[duplicate_sites]] turns "
                 "the search on");
  }
}

/// Proven copies are left out of the check, as no molecule is lost with them. A read flagged by
/// distance alone may be a molecule of its own, so that rule counts as one more filter.
void check_selection(const Experiment& experiment, const ReadCalls& calls, SiteFlags sites,
                     Quality quality, const RowFlags& kept, const DuplicateOptions& options,
                     Summary& summary) {
  RowFlags copies(kept.size());
  std::ranges::transform(quality.passes, kept, copies.begin(), std::greater<>());
  if (*options.duplicate_chance == kNoLimit) {
    std::ranges::transform(copies, copies.begin(), std::logical_not<>());
    quality.filters.push_back(
        {"duplicates", "[[duplicate_distance]]", std::exchange(copies, RowFlags(kept.size()))});
  }
  warn_of_selection(experiment, calls, sites, quality.filters, copies, summary);
}

void filter_and_embed(const Experiment& experiment, Dataset& dataset, const Options& all,
                      Task& task) {
  const PreprocessOptions& options = all.preprocess;
  const DuplicateOptions& duplicates = options.duplicates;
  const SiteFlags embedded = with_ambiguous(flags_of(options.sites));
  const SiteFlags chosen = duplicates.duplicate_sites ? flags_of(*duplicates.duplicate_sites) : 0;
  const SiteFlags compared = *duplicates.no_duplicates ? 0 : chosen != 0 ? chosen : embedded;
  std::vector<std::string> site_names;
  for (const SiteType type : options.sites) site_names.emplace_back(name_of(type));
  task.summary().state("modality", std::string(name_of(experiment.modality)));
  task.summary().state("sites", list_names(site_names));

  Progress& progress = task.progress();
  progress.expect(3);
  progress.begin_step("calls", 1);
  Thresholds thresholds =
      choose_thresholds(experiment, dataset, options.thresholds, all.controls, task);
  const SiteFlags background =
      experiment.modality == Modality::Conversion ? flag_of(SiteType::OtherC) : 0;
  const ReadCalls calls = gather_calls(experiment, thresholds, embedded | compared | background,
                                       options.max_missing, task);
  add_binary_layers(experiment, dataset, std::move(thresholds));
  add_statistics(calls, dataset.obs);
  Quality quality =
      check_quality(experiment, dataset, calls, options.sites, options.filters, task.summary());
  progress.begin_step("duplicates", 1);
  const RowFlags kept =
      flag_duplicates(experiment, dataset, calls, quality.passes, compared, duplicates, task);
  check_selection(experiment, calls, embedded, std::move(quality), kept, duplicates,
                  task.summary());
  progress.begin_step("embedding", 1);
  layout::write_embedding(
      dataset, embed_reads(experiment, calls.groups, kept, embedded, all.embedding, task));
}

}  // namespace

Outcome run_preprocess(StageRequest request, Task& task) {
  check_request(request, task);
  const SampleSheet sheet(request.options.samples, task);
  return advance_stage(request, Stages::Preprocess, sheet.files(), task, [&](Dataset& dataset) {
    sheet.apply(dataset.obs, task.summary());
    layout::read_cohort_samples(dataset);  // Refuses a wrong grouping before the work.
    const auto experiment = layout::read_experiment(dataset);
    settle_defaults(*experiment, request.options, task.summary());
    filter_and_embed(*experiment, dataset, request.options, task);
  });
}

}  // namespace adata::smf
