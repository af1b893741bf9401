#include "smf/raw/raw_stage.hpp"

#include <algorithm>
#include <cctype>

#include "core/text.hpp"
#include "provenance/provenance.hpp"
#include "runtime/input_watch.hpp"
#include "smf/raw/raw_dataset.hpp"

namespace adata::smf {
namespace {

constexpr auto kRawSettings = std::to_array<Setting>({
    {"smf_modality", "--modality", Setting::Kind::Text, "", "direct, conversion or deaminase"},
    {"fasta", "--fasta", Setting::Kind::Text, "", "The reference (default: from MD tags)"},
    {"alignment_regions_bed", "--regions", Setting::Kind::Text, "",
     "A BED file, or chr:start-end (from 1, inclusive)", "fasta_regions_of_interest"},
    {"input_data_path", "--input-path", Setting::Kind::Text, "",
     "The input, if none is given otherwise"},
    {"experiment_name", "--experiment-name", Setting::Kind::Text, "experiment",
     "Goes into obs.Experiment_name", "experiment_id"},
    {"mod_codes", "--mod-codes", Setting::Kind::List, "a,m,h",
     "Direct: the MM codes that count as modified"},
    {"conversion_types", "--conversion-types", Setting::Kind::List, "5mC",
     "Conversion on plain contigs: 5mC or 6mA"},
    {"input_already_demuxed", "--already-demuxed", Setting::Kind::Truth, "false",
     "Each file is one barcode"},
    {"tags", "--tags", Setting::Kind::List, "HP", "Tags of the reads that become columns of obs"},
    kSampleSheet,
    kSampleSheetColumn,
    kGroupBy,
});

std::vector<Path> given_alignments(const StageJob& job) {
  if (!job.inputs.empty()) return alignment_paths(job.inputs);
  if (job.settings.text("input_data_path").empty())
    throw UsageError("no alignments were given",
                     "Name a BAM, CRAM or SAM file, or a folder of them");
  return alignment_paths({job.settings.text("input_data_path")});
}

Modality given_modality(const Settings& settings) {
  if (settings.text("smf_modality").empty())
    throw UsageError("the modality is not set", "Pass --modality direct, conversion or deaminase");
  return modality_named(settings.text("smf_modality"));
}

/// Null if there are several, which only the names of converted records can tell apart.
const Conversion* given_conversion(const Settings& settings) {
  std::set<const Conversion*> named;
  for (const std::string& name : settings.list("conversion_types"))
    named.insert(&conversion_named(name));
  return named.empty() ? &conversion_named("5mC") : named.size() == 1 ? *named.begin() : nullptr;
}

std::vector<std::string> given_tags(const Settings& settings) {
  std::vector<std::string> tags = settings.list("tags");
  for (const std::string& tag : tags) {
    const auto is_plain = [](unsigned char c) { return std::isalnum(c) != 0; };
    if (tag.size() != 2 || !std::ranges::all_of(tag, is_plain))
      throw UsageError("--tags names '" + tag + "'", "Give tags of two characters, such as HP,PS");
  }
  return tags;
}

}  // namespace

std::span<const Setting> raw_settings() { return kRawSettings; }

RawStage::RawStage(StageJob job)
    : job_(std::move(job)),
      modality_(given_modality(job_.settings)),
      conversion_(given_conversion(job_.settings)),
      tags_(given_tags(job_.settings)),
      files_(given_alignments(job_)),
      sheet_(job_.settings) {
  if (job_.settings.as_typed("experiment_name") == "none")
    job_.settings.take_literally("experiment_name");
  job_.settings.settle("smf_modality", lower_case(job_.settings.text("smf_modality")));
  within({files_.front().string(), {}}, [&] {
    References references = read_references(files_, modality_);
    cram_contigs_ = std::move(references.in_crams);
    regions_ = choose_regions(job_.settings.text("alignment_regions_bed"), references.lengths);
  });
}

std::vector<Path> RawStage::inputs() const {
  std::vector<Path> all = files_;
  if (const std::string fasta = job_.settings.text("fasta"); !fasta.empty())
    all.emplace_back(fasta);
  if (const std::string bed = job_.settings.text("alignment_regions_bed"); names_a_file(bed))
    all.emplace_back(bed);
  for (const Path& path : sheet_.files()) all.push_back(path);
  return all;
}

ReadStore RawStage::collect(const std::vector<Region>& regions, Task& task) const {
  const Settings& settings = job_.settings;
  for (const Path& path : inputs()) task.inputs().add(path);
  std::set<std::string> records = cram_contigs_;
  for (const Region& region : regions)
    records.insert({region.contig, region.contig + std::string(kUnconvertedSuffix)});
  std::optional<Fasta> fasta;
  if (!settings.text("fasta").empty()) fasta.emplace(settings.text("fasta"), records, task);
  const DecodingRules rules{modality_,
                            settings.list("mod_codes"),
                            conversion_,
                            settings.truth("input_already_demuxed"),
                            fasta ? &*fasta : nullptr,
                            tags_};
  ReadStore reads;
  task.inputs().guard([&] {
    reads = collect_reads(files_, regions, !settings.text("alignment_regions_bed").empty(), rules,
                          task);
  });

  Summary& summary = task.summary();
  summary.state("modality", settings.text("smf_modality"));
  report_reads(files_.front(), reads.tally, reads.encoding, rules, summary);
  std::vector<std::string> empty;
  for (const Block& block : reads.blocks) {
    if (block.rows.empty()) empty.push_back(block.region.label);
  }
  if (!empty.empty())
    summary.info(Code::Missing, "var", "no reads, and so no columns, for: " + list_names(empty));
  std::erase_if(reads.blocks, [](const Block& block) { return block.rows.empty(); });
  return reads;
}

Outcome RawStage::save(ReadStore reads, const Output& output, Task& task) const {
  const Settings& settings = job_.settings;
  Dataset dataset = raw_dataset(std::move(reads), modality_, settings.text("experiment_name"),
                                tags_, task.summary());
  make_read_names_unique(dataset.obs, task.summary());
  for (const std::string& tag : tags_) {
    if (settings.is_given("tags") && !dataset.obs.columns.contains(tag))
      task.summary().warn(Code::Missing, "--tags", "no read has the tag " + tag);
  }
  report_samples(dataset.obs, task.summary());
  sheet_.apply(dataset.obs, task.summary());
  record_grouping(settings, dataset);
  check_grouping(dataset);
  Outcome outcome{"alignments", dataset.shape(), "read", "position"};
  schema::save_with_provenance(
      std::move(dataset), {"load", settings.params(), inputs(), settings.config_files(), job_.argv},
      output, task);
  return outcome;
}

Outcome run_raw(StageJob job, Task& task) {
  const Output output = job.output;
  // Reading the headers waits for a pipe's end, which may be hours away.
  if (std::ranges::any_of(job.inputs, is_pipe)) check_stage_output(output, job.inputs);
  const RawStage stage(std::move(job));
  check_stage_output(output, stage.inputs());
  within({stage.alignments().front().string(), {}}, [&] { check_total_length(stage.regions()); });
  return stage.save(stage.collect(stage.regions(), task), output, task);
}

}  // namespace adata::smf
