#include "smf/options/table.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "adata/sparse.hpp"
#include "smf/options/size_classes.hpp"

namespace adata::smf {
namespace {

using Rows = std::vector<Option>;

Rows rows_of(RunOptions& run) {
  return {
      {"output", "output_directory", run.output, forms::path(), "The folder for the results"},
      {"split_regions", "split_regions", run.split_regions, forms::truth(),
       "Give each region or reference a folder of its own"},
  };
}

Rows rows_of(std::optional<Modality>& modality) {
  return {{"modality", "smf_modality", modality, forms::modality(),
           "direct, conversion or deaminase; after raw it must agree with the input's"}};
}

Rows rows_of(RawOptions& raw) {
  return {
      {"fasta", "fasta", raw.fasta, forms::path(), "The reference (default: from MD tags)"},
      {"regions", "alignment_regions_bed", raw.regions, forms::regions(),
       "A BED file, or chr:start-end (from 1, inclusive)", "fasta_regions_of_interest"},
      {"columns", "column_layout", raw.columns, forms::column_layout(),
       "side_by_side for each region, or shared by offset; auto shares them beyond 4 regions"},
      {"input_path", "input_data_path", raw.input_path, forms::path(),
       "The input, if none is given otherwise"},
      {"experiment_name", "experiment_name", raw.experiment_name, forms::experiment_name(),
       "Goes into obs.Experiment_name", "experiment_id"},
      {"mod_codes", "mod_codes", raw.mod_codes, forms::mod_codes(),
       "Direct: the MM codes that count as modified"},
      {"conversion_types", "conversion_types", raw.conversion_types, forms::conversion_types(),
       "Conversion on plain contigs: 5mC or 6mA"},
      {"already_demuxed", "input_already_demuxed", raw.already_demuxed, forms::truth(),
       "Each file is one barcode"},
      {"tags", "tags", raw.tags, forms::tags(), "Tags of the reads that become columns of obs"},
  };
}

Rows rows_of(PreprocessOptions& preprocess) {
  ThresholdOptions& thresholds = preprocess.thresholds;
  FilterOptions& filters = preprocess.filters;
  DuplicateOptions& duplicates = preprocess.duplicates;
  return {
      {"sites", "mod_target_bases", preprocess.sites, forms::site_types(),
       "The enzyme's site types (default: by modality)"},
      {"threshold", "binarize_on_fixed_methlyation_threshold", thresholds.threshold, forms::share(),
       "Direct: a call above this is modified", "binarize_on_fixed_methylation_threshold"},
      {"fit_thresholds", "fit_position_methylation_thresholds", thresholds.fit_thresholds,
       forms::truth(), "Direct: fit one for each position"},
      {"read_length", "read_len_filter_thresholds", filters.read_length, forms::bounds(),
       "Bases in the read"},
      {"mapped_length", "mapped_len_filter_thresholds", filters.mapped_length, forms::bounds(),
       "Aligned bases; less for a library of short reads"},
      {"read_quality", "read_quality_filter_thresholds", filters.read_quality, forms::bounds(),
       "Median Phred score"},
      {"mapping_quality", "read_mapping_quality_filter_thresholds", filters.mapping_quality,
       forms::bounds(), "MAPQ"},
      {"read_to_reference", "read_len_to_ref_ratio_filter_thresholds", filters.read_to_reference,
       forms::bounds(), "Ratio of the two lengths"},
      {"mapped_to_reference", "mapped_len_to_ref_ratio_filter_thresholds",
       filters.mapped_to_reference, forms::bounds(), "Ratio of the two lengths"},
      {"mapped_to_read", "mapped_len_to_read_len_ratio_filter_thresholds", filters.mapped_to_read,
       forms::bounds(), "Ratio of the two lengths"},
      {"max_insertion", "max_internal_insertion_length", filters.max_insertion,
       forms::number(kNoLimit),
       "Default: 1% of the aligned bases, at least 10, or any that reads share"},
      {"max_deletion", "max_internal_deletion_length", filters.max_deletion,
       forms::number(kNoLimit), "Default: the same"},
      {"min_called", "min_valid_fraction_positions_in_read_vs_ref", filters.min_called,
       forms::share(0), "Share of the sites in its span that a read must have calls at"},
      {"gpc_modified", "read_mod_filtering_gpc_thresholds", filters.gpc_modified, forms::bounds(),
       "Share of a whole read's GpC calls that are 1"},
      {"cpg_modified", "read_mod_filtering_cpg_thresholds", filters.cpg_modified, forms::bounds(),
       "The same for CpG"},
      {"c_modified", "read_mod_filtering_c_thresholds", filters.c_modified, forms::bounds(),
       "The same for C; for deaminase 0.01,0.99"},
      {"a_modified", "read_mod_filtering_a_thresholds", filters.a_modified, forms::bounds(),
       "The same for A"},
      {"check_conversion", "read_mod_filtering_use_other_c_as_background", filters.check_conversion,
       forms::truth(), "Conversion: fail reads with too much other C left unconverted"},
      {"max_unconverted", "max_other_c_fraction", filters.max_unconverted, forms::share(1),
       "Share of other C that may be left unconverted"},
      {"max_missing", "position_max_nan_threshold", preprocess.max_missing, forms::share(1),
       "Share of the reads that span it that a valid site may lack"},
      {"chimera_events", "deaminase_chimera_min_events_per_span", filters.chimera_events,
       forms::number(kNoLimit), "Events on each strand that a chimera has"},
      {"chimera_purity", "deaminase_chimera_min_segment_purity", filters.chimera_purity,
       forms::share(0), "Its least purity"},
      {"chimera_imbalance", "deaminase_chimera_max_single_strand_fraction",
       filters.chimera_imbalance, forms::share(1), "Its greatest share of events on one strand"},
      {"no_duplicates", "bypass_flag_duplicate_reads", duplicates.no_duplicates, forms::truth(),
       "Skip the search (the default for direct calls)"},
      {"duplicate_sites", "duplicate_detection_site_types", duplicates.duplicate_sites,
       forms::site_types(), "Site types to compare; turns the search on"},
      {"duplicate_distance", "duplicate_detection_distance_threshold",
       duplicates.duplicate_distance, forms::share(0),
       "Copies differ at less than this share of sites; if given, all such reads are linked"},
      {"duplicate_overlap", "duplicate_detection_min_overlapping_positions",
       duplicates.duplicate_overlap, forms::number(0), "Sites that they must share"},
      {"duplicate_chance", "duplicate_detection_chance_limit", duplicates.duplicate_chance,
       forms::share(kNoLimit),
       "Accepted chance that an independent read is flagged; none if a distance is given"},
      {"keep_best", "duplicate_detection_keep_best_metric", duplicates.keep_best, forms::text(),
       "The obs column whose highest value is kept"},
  };
}

Rows rows_of(SpatialOptions& spatial) {
  return {
      {"resolution", "latent_leiden_resolution", spatial.resolution, forms::number(),
       "Plain Leiden clusters; more gives more (default: only groups that stand apart)"},
      {"methods", "correlation_matrix_types", spatial.methods, forms::pair_statistics(),
       "Also chi_squared, relative_risk, or all"},
      {"correlation_sites", "correlation_matrix_site_types", spatial.correlation_sites,
       forms::site_types(), "Site types to compare (default: the enzyme's)"},
      {"max_sites", "correlation_matrix_max_sites", spatial.max_sites, forms::whole(1, 20'000),
       "Beyond this many, an even spread is compared"},
      {"correlation_reads", "correlation_matrix_max_reads", spatial.correlation_reads,
       forms::whole(1, kMaxAxisLength), "The same for the reads of a sample and strand"},
      {"min_correlation_reads", "correlation_matrix_min_reads", spatial.min_correlation_reads,
       forms::whole(1, kMaxAxisLength), "A sample and strand with fewer reads is not compared"},
      {"autocorrelation_sites", "autocorr_site_types", spatial.autocorrelation_sites,
       forms::site_types(), "Default: the enzyme's"},
      {"max_lag", "autocorr_max_lag", spatial.max_lag, forms::whole(1, 20'000), "In bases"},
      {"autocorrelation_norm", "autocorr_normalization_method", spatial.autocorrelation_norm,
       forms::autocorrelation_norm(), "mean or sum"},
      {"no_autocorrelation", "bypass_spatial_autocorr_calculations", spatial.no_autocorrelation,
       forms::truth(), "Skip it, and the repeat length"},
  };
}

Rows rows_of(HmmOptions& hmm) {
  constexpr Index kAllReads = 1'000'000'000;
  return {
      {"hmm_sites", "hmm_methbases", hmm.hmm_sites, forms::site_types(),
       "Site types that show access; several share one model (default: the enzyme's)"},
      {"transitions", "hmm_transitions", hmm.transitions, forms::transition_model(),
       "lengths: learned from the reads; distance: a fixed chance at each base; site: at each "
       "site"},
      {"fit_strategy", "hmm_fit_strategy", hmm.fit_strategy, forms::fit_strategy(),
       "per_group, or shared_transitions among samples"},
      {"min_fit_reads", "hmm_min_fit_reads", hmm.min_fit_reads, forms::whole(1, kAllReads),
       "A smaller group uses the pooled model"},
      {"max_fit_reads", "hmm_max_fit_reads", hmm.max_fit_reads,
       forms::whole(1, kAllReads, kAllReads), "Reads that one model is fitted to"},
      {"models", "hmm_models_path", hmm.models, forms::path(),
       "Apply the models of an hmm stage, or in call and sites of a called BAM, without fitting"},
      {"init_emissions", "hmm_init_emission_probs", hmm.init_emissions, forms::emissions(),
       "Each state's chance of a 1, before fitting"},
      {"init_transitions", "hmm_init_transition_probs", hmm.init_transitions,
       forms::transition_chances(), "The 2 x 2 chances from site to site, before fitting"},
      {"init_start", "hmm_init_start_probs", hmm.init_start, forms::start_chances(),
       "Site model: the chances of the first state"},
      {"viterbi", "hmm_use_viterbi", hmm.viterbi, forms::truth(),
       "Take the likeliest path, not the posterior"},
      {"min_posterior", "hmm_annotation_threshold", hmm.min_posterior, forms::posterior(),
       "The posterior that a feature's state must reach"},
      {"min_score", "hmm_min_score", hmm.min_score, forms::number(),
       "Lengths model: the score that a footprint of up to 80 bases must reach"},
      {"feature_sets", "hmm_feature_sets", hmm.feature_sets, forms::feature_sets(),
       "Size classes by group, in JSON"},
      {"merge", "hmm_merge_layer_features", hmm.merge, forms::merge_gaps(),
       "Join features of a group across gaps up to this"},
      {"feature_layers", "hmm_layers", hmm.feature_layers, forms::names(),
       "Dense layers to add, such as putative_nucleosome, posterior_modified or all"},
  };
}

Rows rows_of(EmbeddingOptions& embedding) {
  return {
      {"pcs", "latent_n_pcs", embedding.pcs, forms::whole(1, 100), "Principal components"},
      {"neighbours", "latent_knn_neighbors", embedding.neighbours, forms::whole(2, 200),
       "For UMAP and clusters"},
      {"seed", "seed", embedding.seed, forms::whole(0, kMaxAxisLength), "For UMAP and clusters"},
      {"no_umap", "bypass_embedding", embedding.no_umap, forms::truth(),
       "Leave X_pca and X_umap as NaN"},
  };
}

Rows rows_of(ControlOptions& controls) {
  return {
      {"positive_control", "positive_control_sample_methylation_fitting", controls.positive_control,
       forms::sample_name(), "A sample of naked DNA that met the enzyme"},
      {"negative_control", "negative_control_sample_methylation_fitting", controls.negative_control,
       forms::sample_name(), "A sample that did not meet it"},
  };
}

Rows rows_of_sheet(SampleOptions& samples) {
  return {
      {"sample_sheet", "sample_sheet_path", samples.sample_sheet, forms::path(),
       "A CSV whose columns are added to obs"},
      {"sample_sheet_column", "sample_sheet_mapping_column", samples.sample_sheet_column,
       forms::text(),
       "The column to match on (default: Experiment_name_and_barcode, Barcode or Sample)"},
  };
}

Rows rows_of(CallOptions& call) {
  return {
      {"replace_tags", "replace_tags", call.replace_tags, forms::truth(),
       "Replace the tags of an earlier caller"},
      {"fit_only", "fit_only", call.fit_only, forms::truth(),
       "Write only a header with the fitted models"},
  };
}

Rows rows_of(PileupOptions& pileup) {
  return {
      {"feature", "pileup_feature", pileup.feature, forms::track_feature(),
       "accessible, nucleosome, footprint or modified"},
      {"by", "pileup_by", pileup.by, forms::text(),
       "Sample, a tag such as HP, or a sheet's column: each value gets a track too"},
      {"min_depth", "pileup_min_depth", pileup.min_depth, forms::whole(1, kMaxAxisLength),
       "A position with fewer molecules gets no value"},
  };
}

Rows rows_of(MotifOptions& motifs) {
  return {
      {"bed", "motifs_bed", motifs.bed, forms::path(), "The motifs, with names and strands"},
      {"flank", "motif_flank", motifs.flank, forms::whole(0, 50'000),
       "Bases on either side of a motif's middle"},
      {"min_calls", "motif_min_calls", motifs.min_calls, forms::whole(1, 60),
       "With fewer calls in the motif, the state is unknown"},
      {"pair_distance", "motif_pair_distance", motifs.pair_distance, forms::whole(0, 1'000'000, 0),
       "Sites up to this far apart are tested as a pair"},
      {"compare", "motif_compare", motifs.compare, forms::names(),
       "Two samples, or haplotypes as in HP1,HP2, to test at each site"},
  };
}

/// The commands that stream share these with the stages.
Rows rows_of_stream(Stages command, Options& options) {
  Rows rows = command == Stages::Calling  ? rows_of(options.call)
              : command == Stages::Pileup ? rows_of(options.pileup)
                                          : rows_of(options.motifs);
  const Rows of_stages = options_of(Stages::All, options);
  const auto share = [&](std::initializer_list<std::string_view> ids) {
    for (const std::string_view id : ids)
      rows.push_back(*std::ranges::find(of_stages, id, &Option::id));
  };
  share({"modality", "fasta", "mod_codes", "conversion_types", "already_demuxed", "threshold",
         "check_conversion", "max_unconverted", "chimera_events"});
  if (command != Stages::Sites) share({"regions"});
  if (command != Stages::Pileup) share({"hmm_sites", "models", "min_fit_reads", "max_fit_reads"});
  if (command == Stages::Calling) share({"min_score"});
  if (command == Stages::Pileup) share({"sites"});
  if (command != Stages::Calling) share({"mapping_quality", "sample_sheet", "sample_sheet_column"});
  if (command == Stages::Sites) share({"experiment_name", "tags", "group_by"});
  return rows;
}

Rows every_row(Options& options) {
  Rows all = options_of(Stages::All, options);
  for (const Rows& own : {rows_of(options.call), rows_of(options.pileup), rows_of(options.motifs)})
    all.insert(all.end(), own.begin(), own.end());
  return all;
}

UsageError wrong_value(const Option& option, const std::string& text) {
  return UsageError(fmt::format("[[{}]] is '{}'", option.id, text), "Give " + option.wanted);
}

}  // namespace

std::vector<Option> options_of(Stages stages, Options& options) {
  using enum Stages;
  if (stages > All) return rows_of_stream(stages, options);
  Rows all;
  const auto add = [&](std::initializer_list<Stages> users, const Rows& rows) {
    if (stages == All || std::ranges::count(users, stages) > 0)
      all.insert(all.end(), rows.begin(), rows.end());
  };
  add({}, rows_of(options.run));
  add({Raw, Preprocess}, rows_of(options.modality));
  add({Raw}, rows_of(options.raw));
  add({Preprocess}, rows_of(options.preprocess));
  add({Spatial}, rows_of(options.spatial));
  add({Hmm}, rows_of(options.hmm));
  add({Preprocess, Spatial}, rows_of(options.embedding));
  add({Preprocess, Hmm}, rows_of(options.controls));
  add({Raw, Preprocess}, rows_of_sheet(options.samples));
  all.push_back({"group_by", "group_by", options.samples.group_by, forms::names(),
                 "Columns of obs, such as HP, that divide each sample"});
  return all;
}

std::vector<OptionInfo> list_options(Stages stages) {
  Options defaults;
  std::vector<OptionInfo> all;
  for (const Option& option : options_of(stages, defaults))
    all.push_back({option.id, option.kind, option.help, option.text()});
  return all;
}

void set_option(Options& options, std::string_view id, const std::string& text) {
  const Rows all = every_row(options);
  const auto option = std::ranges::find(all, id, &Option::id);
  if (option == all.end()) throw UsageError(fmt::format("footprinting has no option '{}'", id));
  if (!option->set(text)) throw wrong_value(*option, text);
  options.typed.set(option->id, text);
}

void check(const Options& options) {
  // A value is sound if it could have been typed, so the limits are written only in the forms.
  Options copy = options;
  for (const Option& option : every_row(copy)) {
    const std::string text = option.text();
    if (!option.holds(text)) throw wrong_value(option, text);
  }
  check_layer_words(options.hmm);
}

}  // namespace adata::smf
