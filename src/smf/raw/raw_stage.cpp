#include "smf/raw/raw_stage.hpp"

#include <algorithm>

#include "adata/convert.hpp"
#include "core/text.hpp"
#include "runtime/input_watch.hpp"
#include "smf/options/record.hpp"
#include "smf/raw/raw_dataset.hpp"

namespace adata::smf {
namespace {

std::vector<Path> given_alignments(const StageJob& job) {
  if (!job.inputs.empty()) return alignment_paths(job.inputs);
  if (job.options.raw.input_path.empty())
    throw UsageError("no alignments were given",
                     "Name a BAM, CRAM or SAM file, or a folder of them");
  return alignment_paths({job.options.raw.input_path});
}

Modality given_modality(const Options& options) {
  if (options.modality) return *options.modality;
  throw UsageError("the modality is not set", "Pass [[modality=direct]], conversion or deaminase");
}

/// Null if there are several, which only the names of converted records can tell apart.
const Conversion* only_conversion(const std::vector<ConversionType>& types) {
  if (types.size() > 1) return nullptr;
  return &conversion_of((types.empty() ? RawOptions().conversion_types : types).front());
}

}  // namespace

RawStage::RawStage(StageJob job, const Task& task)
    : job_(std::move(job)),
      modality_(given_modality(job_.options)),
      files_(given_alignments(job_)),
      sheet_(job_.options.samples, task) {
  within({files_.front().string(), {}}, [&] {
    References references = read_references(files_, modality_, task);
    cram_contigs_ = std::move(references.in_crams);
    regions_ = choose_regions(job_.options.raw.regions, references.lengths, task);
  });
}

std::vector<Path> RawStage::inputs() const {
  std::vector<Path> all = files_;
  const RawOptions& options = job_.options.raw;
  if (!options.fasta.empty()) all.push_back(options.fasta);
  if (names_a_file(options.regions)) all.emplace_back(options.regions);
  for (const Path& path : sheet_.files()) all.push_back(path);
  return all;
}

ReadStore RawStage::collect(const std::vector<Region>& regions, Task& task) const {
  const RawOptions& options = job_.options.raw;
  for (const Path& path : inputs()) task.inputs().add(path);
  std::set<std::string> records = cram_contigs_;
  for (const Region& region : regions)
    records.insert({region.contig, region.contig + std::string(kUnconvertedSuffix)});
  std::optional<Fasta> fasta;
  if (!options.fasta.empty()) fasta.emplace(options.fasta, records, task);
  const DecodingRules rules{modality_,
                            options.mod_codes,
                            only_conversion(options.conversion_types),
                            options.already_demuxed,
                            fasta ? &*fasta : nullptr,
                            *options.tags};
  ReadStore reads;
  task.inputs().guard(
      [&] { reads = collect_reads(files_, regions, !options.regions.empty(), rules, task); });

  Summary& summary = task.summary();
  summary.state("modality", std::string(name_of(modality_)));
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
  const RawOptions& options = job_.options.raw;
  Dataset dataset = raw_dataset(std::move(reads), modality_, options.experiment_name, *options.tags,
                                task.summary());
  make_read_names_unique(dataset.obs, task.summary());
  for (const std::string& tag : *options.tags) {
    if (options.tags.given && !dataset.obs.columns.contains(tag))
      task.summary().warn(Code::Missing, "[[tags]]", "no read has the tag " + tag);
  }
  state_samples(dataset.obs, task.summary());
  sheet_.apply(dataset.obs, task.summary());
  record_grouping(job_.options.samples, dataset);
  check_grouping(dataset);
  Outcome outcome{"alignments", dataset.shape(), "read", "position",
                  std::string(output_format(output.path, output.format).name)};
  save_with_provenance(std::move(dataset),
                       {"load", recorded_params(Stages::Raw, job_.options), inputs(),
                        job_.options.config_files, job_.argv},
                       output, task);
  return outcome;
}

Outcome run_raw(StageJob job, Task& task) {
  const Output output = job.output;
  // Reading the headers waits for a pipe's end, which may be hours away.
  if (std::ranges::any_of(job.inputs, is_pipe)) check_stage_output(output, job.inputs);
  const RawStage stage(std::move(job), task);
  check_stage_output(output, stage.inputs());
  within({stage.alignments().front().string(), {}}, [&] { check_total_length(stage.regions()); });
  return stage.save(stage.collect(stage.regions(), task), output, task);
}

}  // namespace adata::smf
