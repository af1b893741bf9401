#include <fmt/format.h>

#include <algorithm>

#include "core/text.hpp"
#include "runtime/progress.hpp"
#include "smf/input/sample_sheet.hpp"
#include "smf/preprocess/deduplicate.hpp"
#include "smf/preprocess/embedding.hpp"
#include "smf/preprocess/selection_bias.hpp"
#include "smf/stages.hpp"

namespace adata::smf {
namespace {

using enum Setting::Kind;

constexpr auto kPreprocessSettings = std::to_array<Setting>({
    {"smf_modality", "--modality", Text, "", "Must agree with the input's, if given"},
    {"mod_target_bases", "--sites", List, "", "The enzyme's site types (default: by modality)"},
    {"binarize_on_fixed_methlyation_threshold", "--threshold", Share, "0.5",
     "Direct: a call above this is modified", "binarize_on_fixed_methylation_threshold"},
    {"fit_position_methylation_thresholds", "--fit-thresholds", Truth, "false",
     "Direct: fit one for each position"},
    {"positive_control_sample_methylation_fitting", "--positive-control", Text, "",
     "The sample to fit to as modified"},
    {"negative_control_sample_methylation_fitting", "--negative-control", Text, "",
     "The sample to fit to as unmodified"},
    {"read_len_filter_thresholds", "--read-length", Interval, "", "Bases in the read"},
    {"mapped_len_filter_thresholds", "--mapped-length", Interval, "100,none",
     "Aligned bases; less for a library of short reads"},
    {"read_quality_filter_thresholds", "--read-quality", Interval, "10,none", "Median Phred score"},
    {"read_mapping_quality_filter_thresholds", "--mapping-quality", Interval, "", "MAPQ"},
    {"read_len_to_ref_ratio_filter_thresholds", "--read-to-reference", Interval, "",
     "Ratio of the two lengths"},
    {"mapped_len_to_ref_ratio_filter_thresholds", "--mapped-to-reference", Interval, "",
     "Ratio of the two lengths"},
    {"mapped_len_to_read_len_ratio_filter_thresholds", "--mapped-to-read", Interval, "",
     "Ratio of the two lengths"},
    {"max_internal_insertion_length", "--max-insertion", Number, "",
     "Default: 1% of the aligned bases, at least 10, or any that reads share"},
    {"max_internal_deletion_length", "--max-deletion", Number, "", "Default: the same"},
    {"min_valid_fraction_positions_in_read_vs_ref", "--min-called", Share, "0.2",
     "Share of the sites in its span that a read must have calls at"},
    {"read_mod_filtering_gpc_thresholds", "--gpc-modified", Interval, "0.025,0.975",
     "Share of a whole read's GpC calls that are 1"},
    {"read_mod_filtering_cpg_thresholds", "--cpg-modified", Interval, "0,1", "The same for CpG"},
    {"read_mod_filtering_c_thresholds", "--c-modified", Interval, "0.025,0.975",
     "The same for C; for deaminase 0.01,0.99"},
    {"read_mod_filtering_a_thresholds", "--a-modified", Interval, "0.025,0.975", "The same for A"},
    {"read_mod_filtering_use_other_c_as_background", "--check-conversion", Truth, "true",
     "Conversion: apply --max-unconverted"},
    {"max_other_c_fraction", "--max-unconverted", Share, "0.1",
     "Share of other C that may be left unconverted"},
    {"position_max_nan_threshold", "--max-missing", Share, "0.8",
     "Share of the reads that span it that a valid site may lack"},
    {"deaminase_chimera_min_events_per_span", "--chimera-events", Number, "3",
     "Events on each strand that a chimera has"},
    {"deaminase_chimera_min_segment_purity", "--chimera-purity", Share, "0.9", "Its least purity"},
    {"deaminase_chimera_max_single_strand_fraction", "--chimera-imbalance", Share, "0.8",
     "Its greatest share of events on one strand"},
    {"bypass_flag_duplicate_reads", "--no-duplicates", Truth, "false",
     "Skip the search (the default for direct calls)"},
    {"duplicate_detection_site_types", "--duplicate-sites", List, "",
     "Site types to compare; turns the search on"},
    {"duplicate_detection_distance_threshold", "--duplicate-distance", Share, "0.07",
     "Copies differ at less than this share of sites; if given, all such reads are linked"},
    {"duplicate_detection_min_overlapping_positions", "--duplicate-overlap", Number, "20",
     "Sites that they must share"},
    {"duplicate_detection_chance_limit", "--duplicate-chance", Share, "0.001",
     "Accepted chance that an independent read is flagged; none if a distance is given"},
    {"duplicate_detection_keep_best_metric", "--keep-best", Text, "read_quality",
     "The obs column whose highest value is kept"},
    kComponents,
    kNeighbours,
    kSeed,
    kNoEmbedding,
    kSampleSheet,
    kSampleSheetColumn,
    kGroupBy,
});

/// A read of under 100 bases is a fragment, unless the library's reads are that short.
void settle_least_length(const Experiment& experiment, Settings& settings) {
  constexpr const char* kSetting = "mapped_len_filter_thresholds";
  constexpr double kShortestMappable = 30;
  std::vector<double> lengths = experiment.numbers("mapped_length");
  std::erase_if(lengths, [](double length) { return std::isnan(length); });
  if (settings.is_given(kSetting) || lengths.empty()) return;
  const auto median = lengths.begin() + std::ssize(lengths) / 2;
  std::ranges::nth_element(lengths, median);
  const double least = std::max(std::floor(*median / 2), kShortestMappable);
  if (least < settings.bounds(kSetting).low)
    settings.settle(kSetting, fmt::format("{:.0f},none", least));
}

/// Sets the defaults that depend on the modality, or on what the reads have calls for.
void settle_defaults(const Experiment& experiment, Settings& settings, Summary& summary) {
  const Modality modality = experiment.modality;
  const std::string name(kModalityNames.at(static_cast<std::size_t>(modality)));
  if (const std::string given = settings.text("smf_modality");
      !given.empty() && modality_named(given) != modality) {
    throw Error(Code::Mismatch, "holds " + name + " calls, not " + given,
                "Correct the modality, or run `adata smf raw` again");
  }
  settings.settle("smf_modality", name);

  if (settings.list("mod_target_bases").empty())
    settings.settle("mod_target_bases", fmt::to_string(fmt::join(experiment.usual_sites(), ",")));
  if (modality == Modality::Deaminase && !settings.is_given("read_mod_filtering_c_thresholds")) {
    settings.settle("read_mod_filtering_c_thresholds", "0.01,0.99");
  }
  settle_least_length(experiment, settings);
  if (settings.is_given("duplicate_detection_distance_threshold") &&
      !settings.is_given("duplicate_detection_chance_limit")) {
    settings.settle("duplicate_detection_chance_limit", "none");
  }
  const bool asked = settings.is_given("bypass_flag_duplicate_reads") ||
                     settings.is_given("duplicate_detection_site_types") ||
                     settings.is_given("duplicate_detection_distance_threshold");
  if (modality == Modality::Direct && !asked) {
    settings.settle("bypass_flag_duplicate_reads", "true");
    summary.info(Code::OptionUnused, "duplicates",
                 "not sought, as direct calls come from unamplified DNA; --duplicate-sites turns "
                 "the search on");
  }
}

/// A copy that was told from a look-alike is no molecule lost, but one flagged by distance may be.
void check_selection(const Experiment& experiment, const ReadCalls& calls, SiteFlags sites,
                     Quality quality, const RowFlags& kept, const Settings& settings,
                     Summary& summary) {
  RowFlags copies(kept.size());
  std::ranges::transform(quality.passes, kept, copies.begin(), std::greater<>());
  if (!settings.number("duplicate_detection_chance_limit")) {
    std::ranges::transform(copies, copies.begin(), std::logical_not<>());
    quality.filters.push_back({"duplicates",
                               settings.flag_of("duplicate_detection_distance_threshold"),
                               std::exchange(copies, RowFlags(kept.size()))});
  }
  warn_of_selection(experiment, calls, sites, quality.filters, copies, summary);
}

void preprocess(Experiment& experiment, const Settings& settings, Task& task) {
  const std::vector<SiteType> targets = site_types_named(settings.list("mod_target_bases"));
  const SiteFlags embedded = with_ambiguous(flags_of(targets));
  const SiteFlags chosen =
      flags_of(site_types_named(settings.list("duplicate_detection_site_types")));
  const SiteFlags compared = settings.truth("bypass_flag_duplicate_reads") ? 0
                             : chosen != 0                                 ? chosen
                                                                           : embedded;
  task.summary().state("modality", settings.text("smf_modality"));
  task.summary().state("sites", list_names(settings.list("mod_target_bases")));

  Progress& progress = task.progress();
  progress.expect(3);
  progress.begin_step("calls", 1);
  Thresholds thresholds = choose_thresholds(experiment, settings, task);
  const SiteFlags background =
      experiment.modality == Modality::Conversion ? flag_of(SiteType::OtherC) : 0;
  const ReadCalls calls =
      gather_calls(experiment, thresholds, embedded | compared | background,
                   settings.number("position_max_nan_threshold").value_or(1), task);
  add_binary_layers(experiment, std::move(thresholds));
  add_statistics(calls, experiment.dataset.obs);
  Quality quality = check_quality(experiment, calls, targets, settings, task.summary());
  progress.begin_step("duplicates", 1);
  const RowFlags kept =
      flag_duplicates(experiment, calls, quality.passes, compared, settings, task);
  check_selection(experiment, calls, embedded, std::move(quality), kept, settings, task.summary());
  progress.begin_step("embedding", 1);
  embed_reads(experiment, calls.groups, kept, embedded, settings, task);
}

}  // namespace

std::span<const Setting> preprocess_settings() { return kPreprocessSettings; }

Outcome run_preprocess(StageJob job, Task& task) {
  const SampleSheet sheet(job.settings);
  return advance_stage(job, {"raw", "preprocess", Experiment::Positions::Any}, sheet.files(), task,
                       [&](Experiment& experiment) {
                         sheet.apply(experiment.dataset.obs, task.summary());
                         recognise_control_named_none(experiment.dataset.obs, job.settings,
                                                      task.summary());
                         settle_defaults(experiment, job.settings, task.summary());
                         preprocess(experiment, job.settings, task);
                       });
}

}  // namespace adata::smf
