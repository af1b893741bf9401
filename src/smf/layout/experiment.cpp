#include "smf/layout/experiment.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "adata/views.hpp"
#include "core/text.hpp"
#include "model/columns.hpp"
#include "ops/shared_columns.hpp"
#include "provenance/history.hpp"
#include "smf/layout/blocks.hpp"
#include "smf/layout/grouping.hpp"
#include "smf/layout/keys.hpp"
#include "smf/layout/molecules.hpp"
#include "smf/model/calls.hpp"
#include "smf/options/literals.hpp"
#include "smf/options/table.hpp"
#include "validate/stage_check.hpp"

namespace adata::smf::layout {
namespace {

/// Offsets in a block stand for distances along the contig, so none of its columns may be missing.
void locate(ReadGroup& group, const StoredBlocks& blocks) {
  constexpr double kFarthest = 0x1p53;
  const std::vector<double> positions = blocks.positions_of(group);
  const auto is_break = [](double a, double b) { return b - a != 1; };
  if (!(positions.front() >= 0 && positions.front() < kFarthest) ||
      std::ranges::adjacent_find(positions, is_break) != positions.end())
    throw Error(Code::Mismatch, {{}, "var"},
                "the positions of " + group.name + " are not consecutive",
                "Keep every position of a region, in order");
  group.contig = blocks.contig_of(group);
  group.first_position = static_cast<Index>(positions.front());
}

/// The sites of the two strands spell it out, and follow any selection of columns.
std::string read_sequence(const StoredBlocks& blocks, const Block& block) {
  std::string sequence(block.columns.size(), 'N');
  for (const Strand strand : {Strand::Top, Strand::Bottom}) {
    const std::vector<SiteFlags> flags = blocks.sites_of(block, strand);
    const char at_a = strand == Strand::Top ? 'A' : 'T';
    const char at_c = strand == Strand::Top ? 'C' : 'G';
    for (std::size_t i = 0; i < flags.size(); ++i) {
      const char base = (flags[i] & flag_of(SiteType::A)) != 0 ? at_a : at_c;
      sequence[i] = flags[i] != 0 ? base : sequence[i];
    }
  }
  return sequence;
}

void find_groups(Experiment& experiment, const StoredBlocks& blocks) {
  const std::vector<std::string> references = experiment.texts(kBlockColumn);
  const std::vector<std::string> strands = experiment.texts(kStrandColumn);
  const std::vector<std::string> titles = experiment.has(kRegionNameColumn)
                                              ? experiment.texts(kRegionNameColumn)
                                              : std::vector<std::string>(references.size());
  std::vector<ReadGroup>& groups = experiment.groups;
  std::map<std::string, std::size_t> numbers;
  for (Index row = 0; row < std::ssize(references); ++row) {
    const std::string& reference = references[row];
    const bool both = strands[row] == name_of(Strand::Both);
    const bool bottom = strands[row] == name_of(Strand::Bottom);
    const Strand own = both ? Strand::Both : strand_of(bottom);
    const Strand opposite = both ? Strand::Both : strand_of(!bottom);
    const auto [entry, is_new] = numbers.emplace(reference_strand(reference, own), groups.size());
    if (is_new) {
      ReadGroup& group = groups.emplace_back();
      group.reference = reference;
      group.title = titles[row];
      group.columns = blocks.columns_of(reference);
      if (group.columns.empty())
        throw Error(Code::Missing, {{}, "var"}, "has no positions for the reads of " + reference,
                    "Remove those reads");
      group.name = entry->first;
      group.strand = own;
      group.own_sites = blocks.sites_of(group, own);
      group.opposite_sites = blocks.sites_of(group, opposite);
      group.sequence = read_sequence(blocks, group);
    }
    experiment.reads.push_back({entry->second, std::ssize(groups[entry->second].rows)});
    groups[entry->second].rows.push_back(row);
  }
}

void find_second_strands(Experiment& experiment) {
  if (!experiment.has(kBothStrandsColumn)) return;
  const std::vector<std::string> bases = experiment.texts(kBothStrandsColumn);
  for (std::size_t row = 0; row < bases.size(); ++row) {
    Read& read = experiment.reads[row];
    if (bases[row].starts_with('A')) read.both_strands |= flag_of(SiteType::A);
    if (bases[row].ends_with('C'))
      read.both_strands |= static_cast<SiteFlags>(~flag_of(SiteType::A));
    experiment.groups[read.group].both_strands |= read.both_strands;
  }
}

bool records_gaps(const Experiment& experiment) {
  return experiment.has(kGapStartColumn) && experiment.has(kGapEndColumn);
}

/// For each pair, the bases of its span that neither its mates nor a deletion account for.
std::vector<double> bases_unaccounted_for(const Experiment& experiment) {
  std::vector<double> bases(experiment.reads.size());
  if (!experiment.has(kPairStateColumn)) return bases;
  const std::vector<std::string> states = experiment.texts(kPairStateColumn);
  const std::vector<double> starts = experiment.numbers(kStartColumn);
  const std::vector<double> ends = experiment.numbers(kEndColumn);
  const std::vector<double> mapped = experiment.numbers(kMappedLengthColumn);
  const std::vector<double> deleted = experiment.numbers(kLongestDeletionColumn);
  for (std::size_t row = 0; row < bases.size(); ++row) {
    if (states[row] == "proper_pair" || states[row] == "discordant")
      bases[row] = ends[row] - starts[row] - mapped[row] - deleted[row];
  }
  return bases;
}

/// Of the stretches between two calls that are `least` bases long, that with most uncalled sites.
Range emptiest_stretch(std::span<const float> values, const std::vector<SiteFlags>& sites,
                       double least) {
  SiteFlags called = 0;
  for (std::size_t i = 0; i < values.size(); ++i) called |= std::isnan(values[i]) ? 0 : sites[i];
  Range best;
  Index most = 0;
  for (Index at = 0, begin = -1, missed = 0; at < std::ssize(values); ++at) {
    if (std::isnan(values[at])) {
      missed += (sites[at] & called) != 0 ? 1 : 0;
      continue;
    }
    if (begin >= 0 && missed > most && static_cast<double>(at - begin) >= least) {
      best = {begin, at};
      most = missed;
    }
    begin = at + 1;
    missed = 0;
  }
  return best;
}

/// Sets each read's span, and its gap if the file records that.
void read_extents(Experiment& experiment, const StoredBlocks& blocks) {
  const bool has_gaps = records_gaps(experiment);
  const std::vector<double> starts = experiment.numbers(kStartColumn);
  const std::vector<double> ends = experiment.numbers(kEndColumn);
  const std::vector<double> gap_starts = has_gaps ? experiment.numbers(kGapStartColumn) : ends;
  const std::vector<double> gap_ends = has_gaps ? experiment.numbers(kGapEndColumn) : ends;
  for (const ReadGroup& group : experiment.groups) {
    const std::vector<double> positions = blocks.positions_of(group);
    // Among columns that were reordered, a span is no range, and the whole block stands for it.
    const bool in_order = std::ranges::is_sorted(positions);
    const auto offset = [&](double position) -> Index {
      return std::ranges::lower_bound(positions, position) - positions.begin();
    };
    for (const Index row : group.rows) {
      Read& read = experiment.reads[row];
      read.span =
          in_order ? Range{offset(starts[row]), offset(ends[row])} : Range{0, group.columns.size()};
      if (in_order && gap_starts[row] < gap_ends[row])
        read.gap = {offset(gap_starts[row]), offset(gap_ends[row])};
    }
  }
}

/// Version 0.2.0 did not record gaps. That of a pair is then the stretch that lacks most calls.
void infer_unrecorded_gaps(Experiment& experiment, Task& task) {
  if (records_gaps(experiment)) return;
  const std::vector<double> lacking = bases_unaccounted_for(experiment);
  if (std::ranges::none_of(lacking, [](double bases) { return bases > 0; })) return;
  experiment.for_each_read<float>(
      *experiment.x, task, [&](Index row, std::span<const float> values) {
        // Only the longest deletion is known, and others may explain some of what is lacking.
        if (lacking[row] > 0)
          experiment.reads[row].gap =
              emptiest_stretch(values, experiment.group_of(row).own_sites, lacking[row] / 2);
      });
}

/// What the history records, which is put together only once.
class RecordedSettings {
 public:
  explicit RecordedSettings(const Dataset& dataset)
      : dataset_(dataset), provenance_(provenance_of(dataset)) {}

  std::optional<std::string> operator()(const char* name) const {
    return recorded_setting(dataset_, provenance_, name);
  }

 private:
  const Dataset& dataset_;
  Json provenance_;
};

Experiment experiment_in(const Dataset& dataset,
                         const std::shared_ptr<const StoredBlocks>& blocks) {
  Experiment experiment;
  experiment.modality = modality_named(RecordedSettings(dataset)("smf_modality").value());
  experiment.x = cast(*dataset.x->as<ArrayPtr>(), DType::Float32);
  experiment.shares_columns = shares_columns(dataset);
  experiment.name_of_position = std::bind_front(&StoredBlocks::name_of_position, blocks);
  experiment.molecules = read_molecules(dataset.obs);
  experiment.annotations = dataset.obs;
  experiment.samples = experiment.texts(kSampleColumn);
  experiment.usual_sites =
      usual_sites(experiment.modality, text_at(dataset.uns, {kCalledBasesKey}).value_or(""));
  find_groups(experiment, *blocks);
  find_second_strands(experiment);
  read_extents(experiment, *blocks);
  return experiment;
}

Experiment located_experiment_in(const Dataset& dataset, Task& task) {
  const auto blocks = StoredBlocks::of(dataset);
  Experiment experiment = experiment_in(dataset, blocks);
  for (ReadGroup& group : experiment.groups) locate(group, *blocks);
  infer_unrecorded_gaps(experiment, task);
  return experiment;
}

ArrayPtr stored_signs(const Dataset& dataset) {
  const auto* layer = find_as<ArrayPtr>(dataset.layers, kSignsLayer);
  return layer != nullptr && is_real((*layer)->dtype()) ? cast(*layer, DType::Int8) : nullptr;
}

/// What a model of lengths needs beyond the calls in the blocks.
void read_training_inputs(Preprocessed& experiment, const Dataset& dataset,
                          const RecordedSettings& setting) {
  // No threshold was fitted beyond the blocks, so calls there would not be like those that are
  // decoded.
  const bool has_fitted = std::ranges::any_of(experiment.groups, [&](const ReadGroup& group) {
    return dataset.var.columns.contains(threshold_column_of(group.name));
  });
  if (const auto* calls = find_as<SparsePtr>(dataset.obsm, kWholeReadsKey);
      calls != nullptr && !has_fitted)
    experiment.whole_reads = cast(merged(reoriented(*calls, Axis::Rows)), DType::Int32);
  const auto threshold = setting("binarize_on_fixed_methlyation_threshold");
  if (threshold && experiment.modality == Modality::Direct)
    experiment.threshold = parse_decimal(*threshold).value_or(experiment.threshold);
  const auto control = [&](const char* variable) {
    const std::string name = setting(variable).value_or("");
    // It may have been left out since.
    const bool is_there = std::ranges::count(experiment.samples, name) > 0 ||
                          std::ranges::count(experiment.texts(kBarcodeColumn), name) > 0;
    return is_there && name != "None" ? name : "";
  };
  experiment.controls = {control("positive_control_sample_methylation_fitting"),
                         control("negative_control_sample_methylation_fitting")};
}

}  // namespace

void check_stage(const Dataset& dataset, const std::string& stage) {
  Summary findings;
  schema::check_stage(dataset, schema::builtin_registries().back(), stage, findings);
  std::vector<std::string> missing;
  for (const Note& note : findings.notes()) {
    missing.push_back(note.code == Code::Missing
                          ? note.element
                          : fmt::format("a sound {} (it {})", note.element, note.message));
  }
  for (const char* column : {kBlockColumn, kStrandColumn, kSampleColumn}) {
    if (!dataset.obs.columns.contains(column)) missing.push_back(join_path("obs", column));
  }
  for (const std::string& key : StoredBlocks::missing_from(dataset)) {
    if (std::ranges::count(missing, key) == 0) missing.push_back(key);
  }
  if (!missing.empty()) throw lacks(list_names(missing), stage);
  if (!RecordedSettings(dataset)("smf_modality"))
    throw lacks("a history that records smf_modality", stage);
  // A sparse matrix would have lost the difference between no call and an unmodified base.
  if (!dataset.x || dataset.x->as<ArrayPtr>() == nullptr || !is_float(dtype_of(*dataset.x).value()))
    throw lacks("a dense X of floats", stage);
}

Options read_options(const Dataset& dataset) {
  const RecordedSettings setting(dataset);
  Options options;
  for (const Option& option : options_of(Stages::All, options)) {
    const std::optional<std::string> text = setting(option.variable.c_str());
    if (text && !option.holds(*text)) option.set(*text);
  }
  return options;
}

std::shared_ptr<const Experiment> read_experiment(const Dataset& dataset) {
  return std::make_shared<const Experiment>(experiment_in(dataset, StoredBlocks::of(dataset)));
}

std::shared_ptr<const Experiment> read_located_experiment(const Dataset& dataset, Task& task) {
  return std::make_shared<const Experiment>(located_experiment_in(dataset, task));
}

PreprocessedPtr read_preprocessed(const Dataset& dataset, Task& task) {
  PreprocessedPtr experiment = read_any_stage(dataset, task);
  if (!experiment->filtered) throw lacks(join_path("obs", kUsedColumn), "preprocess");
  if (!stored_signs(dataset))
    throw lacks("a dense " + join_path("layers", kSignsLayer), "preprocess");
  if (!experiment->cohorts.empty()) return experiment;
  throw NothingToAnalyse(fmt::format("no read has {}", kUsedColumn),
                         "Run `adata smf preprocess` with looser filters");
}

PreprocessedPtr read_any_stage(const Dataset& dataset, Task& task) {
  Experiment raw = located_experiment_in(dataset, task);
  Preprocessed experiment{std::move(raw)};
  const RecordedSettings setting(dataset);
  experiment.filtered = experiment.has(kUsedColumn);
  experiment.duplicates_sought = setting("bypass_flag_duplicate_reads") != "true";
  experiment.signs = stored_signs(dataset);
  if (!experiment.signs) experiment.signs = binary_calls(experiment.x, 0.5F);
  if (experiment.filtered) {
    const auto targets = setting("mod_target_bases");
    if (!targets) throw lacks("a history that records mod_target_bases", "preprocess");
    experiment.targets = site_types_named(items_of(*targets).value_or(std::vector{*targets}));
    for (const double flag : experiment.numbers(kUsedColumn))
      experiment.used.push_back(flag == 1 ? 1 : 0);
  } else {
    experiment.targets = experiment.usual_sites;
    experiment.used.assign(experiment.reads.size(), 1);
  }
  read_training_inputs(experiment, dataset, setting);
  experiment.cohort_samples = read_cohort_samples(dataset);
  experiment.cohorts = cohorts_of(experiment);
  return std::make_shared<const Preprocessed>(std::move(experiment));
}

}  // namespace adata::smf::layout
