#pragma once

#include <array>
#include <limits>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "adata/named.hpp"
#include "adata/shape.hpp"
#include "adata/task.hpp"

// The options of single-molecule footprinting. A field's name is its id in messages and in
// `set_option`, and with dashes its flag. Each enum is followed by its values' names.
namespace adata::smf {

enum class Modality { Direct, Conversion, Deaminase };
inline constexpr std::array<std::string_view, 3> kModalityNames{"direct", "conversion",
                                                                "deaminase"};

enum class SiteType { GpC, CpG, Ambiguous, OtherC, C, A };
inline constexpr std::array<std::string_view, 6> kSiteTypeNames{
    "GpC", "CpG", "ambiguous_GpC_CpG", "other_C", "C", "A"};

/// The modification that protects a base from being converted.
enum class ConversionType { MethylC, MethylA };
inline constexpr std::array<std::string_view, 2> kConversionTypeNames{"5mC", "6mA"};

/// Whether each reference or region has columns of its own, or a column is an offset in any of
/// them.
enum class ColumnLayout { Auto, SideBySide, Shared };
inline constexpr std::array<std::string_view, 3> kColumnLayoutNames{"auto", "side_by_side",
                                                                    "shared"};

enum class PairStatistic { Pearson, BinaryCovariance, ChiSquared, RelativeRisk };
inline constexpr std::array<std::string_view, 4> kPairStatisticNames{
    "pearson", "binary_covariance", "chi_squared", "relative_risk"};

/// What becomes of the products at one lag. Their sum fades with the number of pairs.
enum class AutocorrelationNorm { Mean, Sum };
inline constexpr std::array<std::string_view, 2> kAutocorrelationNormNames{"mean", "sum"};

/// What decides when the hidden state changes: a fixed chance at each site, or at each base, or the
/// lengths of runs that are learned from the reads.
enum class TransitionModel { Site, Distance, Lengths };
inline constexpr std::array<std::string_view, 3> kTransitionModelNames{"site", "distance",
                                                                       "lengths"};

enum class FitStrategy { PerGroup, SharedTransitions };
inline constexpr std::array<std::string_view, 2> kFitStrategyNames{"per_group",
                                                                   "shared_transitions"};

/// Protected stretches, accessible ones, and stretches of the cell's own CpG methylation.
enum class FeatureGroup { Footprint, Accessible, CpG };
inline constexpr std::array<std::string_view, 3> kFeatureGroupNames{"footprint", "accessible",
                                                                    "cpg"};

/// What a track counts molecules with.
enum class TrackFeature { Accessible, Nucleosome, Footprint, Modified };
inline constexpr std::array<std::string_view, 4> kTrackFeatureNames{"accessible", "nucleosome",
                                                                    "footprint", "modified"};

/// Typed as "none".
inline constexpr double kNoLimit = std::numeric_limits<double>::infinity();

/// Inclusive. NaN lies within no bounds.
struct Bounds {
  double low = -kNoLimit;
  double high = kNoLimit;

  bool contains(double value) const { return value >= low && value <= high; }
  bool operator==(const Bounds&) const = default;
};

/// An option for which it matters whether it was given. A given value is applied as it is, whereas
/// a stage may adapt the `fallback` to the data.
template <class T>
struct Defaulted {
  T fallback{};
  std::optional<T> given{};

  Defaulted& operator=(T value) {
    given = std::move(value);
    return *this;
  }
  const T& operator*() const { return given ? *given : fallback; }
};

struct RawOptions {
  /// The reference. Without one, it is rebuilt from the reads' MD tags.
  Path fasta;
  /// A BED file, or regions such as chr1:1-500, counted from 1. Empty: every reference, whole.
  std::string regions;
  /// Auto: shared if more than four references or regions have reads.
  ColumnLayout columns = ColumnLayout::Auto;
  /// The alignments, if the request names none.
  Path input_path;
  /// Goes into obs.Experiment_name.
  std::string experiment_name = "experiment";
  /// The MM codes that count as modified in direct calls.
  std::vector<std::string> mod_codes{"a", "m", "h"};
  /// The chemistry of conversion reads on plain contigs, which can have only one. The records of a
  /// converted FASTA name their own.
  std::vector<ConversionType> conversion_types{ConversionType::MethylC};
  /// Each file is one barcode, whatever its reads' tags say.
  bool already_demuxed = false;
  /// Tags of the reads that become columns of obs. A given one that no read has is warned of.
  Defaulted<std::vector<std::string>> tags{{"HP"}};
};

/// How the probabilities of direct calls become 0 or 1.
struct ThresholdOptions {
  /// A call above this is modified.
  Defaulted<double> threshold{0.5};
  /// Fit a threshold for each position. Naming a control does so too.
  bool fit_thresholds = false;
};

/// Which reads pass QC. A default gives a read the benefit of the doubt.
struct FilterOptions {
  /// Bases in the read.
  Defaulted<Bounds> read_length;
  /// Aligned bases. The default is lowered for a library of short reads.
  Defaulted<Bounds> mapped_length{{100}};
  /// The median Phred score.
  Defaulted<Bounds> read_quality{{10}};
  /// MAPQ.
  Defaulted<Bounds> mapping_quality;
  /// Ratios of two lengths.
  Defaulted<Bounds> read_to_reference;
  Defaulted<Bounds> mapped_to_reference;
  Defaulted<Bounds> mapped_to_read;
  /// The longest indels. Unset: 1% of the aligned bases, at least 10, or any that reads share.
  std::optional<double> max_insertion;
  std::optional<double> max_deletion;
  /// The share of the sites in its span that a read must have calls at.
  Defaulted<double> min_called{0.2};
  /// The share of a whole read's calls that are 1. A deaminase has a wider default for C.
  Defaulted<Bounds> gpc_modified{{0.025, 0.975}};
  Defaulted<Bounds> cpg_modified{{0, 1}};
  Defaulted<Bounds> c_modified{{0.025, 0.975}};
  Defaulted<Bounds> a_modified{{0.025, 0.975}};
  /// Whether a conversion read fails if more than `max_unconverted` of its other Cs remain.
  bool check_conversion = true;
  Defaulted<double> max_unconverted{0.1};
  /// A deaminase read is a PCR chimera if it has this many events on each strand, one cut puts the
  /// share `chimera_purity` of them on their own side, and neither strand has more than the share
  /// `chimera_imbalance`.
  Defaulted<double> chimera_events{3};
  Defaulted<double> chimera_purity{0.9};
  double chimera_imbalance = 0.8;
};

/// The search for PCR copies. For direct calls it runs only if one of the first three is given.
struct DuplicateOptions {
  /// Skip the search.
  Defaulted<bool> no_duplicates{false};
  /// The site types to compare. Unset or empty: the enzyme's.
  std::optional<std::vector<SiteType>> duplicate_sites;
  /// Copies differ at less than this share of their sites.
  Defaulted<double> duplicate_distance{0.07};
  /// The sites that copies must share.
  double duplicate_overlap = 20;
  /// The accepted chance that an independent read is flagged. With kNoLimit, which is the default
  /// if a distance is given, all reads within that distance are linked.
  Defaulted<double> duplicate_chance{0.001};
  /// The column of obs whose highest value marks the copy to keep. Empty: all are alike.
  std::string keep_best = "read_quality";
};

struct PreprocessOptions {
  /// The enzyme's site types. Empty: by the modality and the bases that have calls.
  std::vector<SiteType> sites;
  /// A site is valid unless more than this share of the reads that span it lack a call.
  double max_missing = 0.8;
  ThresholdOptions thresholds;
  FilterOptions filters;
  DuplicateOptions duplicates;
};

struct SpatialOptions {
  /// Plain Leiden clusters, of which a higher value gives more. Unset: groups that stand apart.
  std::optional<double> resolution;
  /// What is worked out for each pair of sites.
  std::vector<PairStatistic> methods{PairStatistic::Pearson, PairStatistic::BinaryCovariance};
  /// The site types of those pairs. Empty: the ones that show access.
  std::vector<SiteType> correlation_sites;
  /// Beyond this many sites, or reads of a sample and strand, an even spread is compared.
  Index max_sites = 500;
  Index correlation_reads = 1000;
  /// A sample and strand with fewer used reads gets no site-by-site statistics.
  Index min_correlation_reads = 30;
  /// Empty: the site types that show access.
  std::vector<SiteType> autocorrelation_sites;
  /// The autocorrelation's longest lag, in bases.
  Index max_lag = 800;
  AutocorrelationNorm autocorrelation_norm = AutocorrelationNorm::Mean;
  /// Skip the autocorrelation, and so the repeat length.
  bool no_autocorrelation = false;
};

/// Features of at least `least` bases, and fewer than `below`.
struct LengthClass {
  static constexpr Index kUnbounded = std::numeric_limits<Index>::max();

  /// Letters, digits and _.
  std::string name;
  Index least = 0;
  Index below = kUnbounded;

  bool operator==(const LengthClass&) const = default;
};

/// The classes of one group. A feature gets the first that fits.
struct FeatureSet {
  FeatureGroup group;
  std::vector<LengthClass> classes;

  bool operator==(const FeatureSet&) const = default;
};

struct HmmOptions {
  /// The site types that show access; several share one model. Empty: the enzyme's.
  std::vector<SiteType> hmm_sites;
  /// With `models`, the default is the kind that is stored.
  Defaulted<TransitionModel> transitions{TransitionModel::Lengths};
  /// Whether the samples of a reference strand share their transitions.
  Defaulted<FitStrategy> fit_strategy{FitStrategy::PerGroup};
  /// A sample and strand with fewer reads uses the pooled model.
  Defaulted<Index> min_fit_reads{20};
  /// One model is fitted to at most this many reads.
  Defaulted<Index> max_fit_reads{1000};
  /// An hmm stage whose models are applied, without fitting. `call` and `sites` also take a BAM
  /// file that `call` wrote.
  Path models;
  /// Each state's chance of a 1 before fitting. The two must differ.
  Defaulted<std::array<double, 2>> init_emissions{{0.8, 0.2}};
  /// The chances from site to site before fitting, row by row. Unset: by `transitions`.
  std::optional<std::array<double, 4>> init_transitions;
  /// The site model's chances of the first state before fitting. Unset: even.
  std::optional<std::array<double, 2>> init_start;
  /// Take the likeliest path, not each base's posterior.
  bool viterbi = false;
  /// The posterior that a feature's state must reach, from 0.5 to under 1.
  Defaulted<double> min_posterior{0.5};
  /// With learned lengths, the score that a footprint of up to 80 bases must reach. A higher one
  /// gives fewer and surer footprints of factors.
  Defaulted<double> min_score{3};
  /// Each replaces the modality's usual classes of its group.
  std::vector<FeatureSet> feature_sets;
  /// The longest gap across which a group's features are merged. Other groups are not merged.
  std::map<FeatureGroup, Index> merge{{FeatureGroup::Footprint, 10},
                                      {FeatureGroup::Accessible, 60}};
  /// Dense layers to add, such as putative_nucleosome, posterior_modified or all.
  std::vector<std::string> feature_layers;
};

/// For preprocess, and for spatial, whose defaults are the values that preprocess used.
struct EmbeddingOptions {
  /// Principal components.
  Defaulted<Index> pcs{10};
  /// For UMAP and clusters. More favours broad structure over fine.
  Defaulted<Index> neighbours{15};
  Defaulted<Index> seed{0};
  /// Leave X_pca and X_umap as NaN.
  bool no_umap = false;
};

struct SampleOptions {
  /// A table whose columns raw or preprocess adds to obs.
  Path sample_sheet;
  /// The column to match on. Empty: Experiment_name_and_barcode, Barcode or Sample.
  std::string sample_sheet_column;
  /// Columns of obs, such as HP, that divide each sample. Unset: as in the stage before.
  std::optional<std::vector<std::string>> group_by;
};

/// Samples or barcodes: naked DNA that met the enzyme, and DNA that did not. Preprocess fits direct
/// calls' thresholds to them, and hmm takes the enzyme's likes and the background from them. Empty,
/// or "none" unless a sample is called that: there is none. For hmm, empty means as in preprocess.
struct ControlOptions {
  std::string positive_control;
  std::string negative_control;
};

struct RunOptions {
  /// The folder for the results.
  Path output;
  /// Give each region or reference a folder of its own.
  bool split_regions = false;
};

struct CallOptions {
  /// Without it, reads that have any of the tags that are written are refused.
  bool replace_tags = false;
  /// Write only the header with the fitted models, for `models`.
  bool fit_only = false;
};

struct PileupOptions {
  TrackFeature feature = TrackFeature::Accessible;
  /// Sample, Barcode, a tag such as HP, or a column of the sample sheet. Each value gets a track.
  std::string by;
  /// A position with fewer molecules gets no value.
  Index min_depth = 1;
};

struct MotifOptions {
  /// The motifs, with their names and strands.
  Path bed;
  /// The bases on either side of a motif's middle that get a column.
  Index flank = 500;
  /// With fewer calls in the motif, a molecule's state is unknown.
  Index min_calls = 2;
  /// Sites whose middles are at most this far apart are tested as a pair.
  Index pair_distance = 2000;
  /// Empty, or two samples, haplotypes or other labels whose difference is tested at each site.
  std::vector<std::string> compare;
};

/// Each stage reads its own part and the shared ones. The report has no options.
struct Options {
  /// Raw needs it. If preprocess is given one, it must be the input's.
  std::optional<Modality> modality;
  RawOptions raw;
  PreprocessOptions preprocess;
  SpatialOptions spatial;
  HmmOptions hmm;
  EmbeddingOptions embedding;
  ControlOptions controls;
  SampleOptions samples;
  RunOptions run;
  CallOptions call;
  PileupOptions pileup;
  MotifOptions motifs;

  /// What `set_option` and `load_config` were given, which the history quotes. It changes no
  /// result, and a text is ignored once its field has another value.
  Named<std::string> typed;
  std::vector<Path> config_files;
};

/// Throws a UsageError that names the first option with a wrong value. Each command begins so.
void check(const Options& options);

/// Whose options are meant. `All` are those of `run`.
enum class Stages { Raw, Preprocess, Spatial, Hmm, All, Calling, Pileup, Sites };
inline constexpr std::array<std::string_view, 8> kStageNames{
    "raw", "preprocess", "spatial", "hmm", "run", "call", "pileup", "sites"};

/// What a front end needs to offer an option.
struct OptionInfo {
  enum class Kind { Text, File, Truth, Number, List, Interval };

  std::string id;
  Kind kind;
  std::string help;
  /// The default as it would be typed. Empty for none.
  std::string fallback;
};

std::vector<OptionInfo> list_options(Stages stages);

/// Sets an option from text such as "0.5", "GpC,CpG", "[100, None]" or "none". An unknown id or a
/// wrong value is a UsageError.
void set_option(Options& options, std::string_view id, const std::string& text);

/// Sets the options of `stages` from an experiment config in smftools' CSV form, but for those that
/// have been set from text already. The summary names each variable that is not used.
void load_config(Options& options, Stages stages, const Path& config, Task& task);

}  // namespace adata::smf
