#include "smf/raw/raw_stage.hpp"

#include <algorithm>

#include "core/text.hpp"
#include "runtime/input_watch.hpp"
#include "smf/model/group_notes.hpp"
#include "smf/raw/raw_dataset.hpp"

namespace adata::smf {
namespace {

std::vector<Path> given_alignments(const StageRequest& request) {
  // The shell hands a second, unquoted value of an option over as an input.
  for (const Path& input : request.inputs) {
    std::error_code failure;
    if (!request.options.raw.regions.empty() && !is_pipe(input) &&
        !std::filesystem::exists(input, failure) && !failure)
      throw UsageError(
          {input.string(), {}}, "does not exist",
          "Check the path; if it is a region, put all of [[regions]] in one pair of quotes");
  }
  if (!request.inputs.empty()) return alignment_paths(request.inputs);
  if (request.options.raw.input_path.empty())
    throw UsageError("no alignments were given",
                     "Name a BAM, CRAM or SAM file, or a folder of them");
  return alignment_paths({request.options.raw.input_path});
}

}  // namespace

RawStage::RawStage(StageRequest request, const Task& task)
    : request_(std::move(request)),
      modality_(given_modality(request_.options)),
      files_(given_alignments(request_)),
      sheet_(request_.options.samples, task) {
  within({files_.front().string(), {}}, [&] {
    for (const Path& path : files_) {
      const AlignmentFile file(path, task);
      file.require_contigs();
      references_.add(file, modality_);
    }
    regions_ = choose_regions(request_.options.raw.regions, references_.lengths, task);
  });
}

std::vector<Path> RawStage::inputs() const {
  std::vector<Path> all = files_;
  const RawOptions& options = request_.options.raw;
  if (!options.fasta.empty()) all.push_back(options.fasta);
  if (names_a_file(options.regions)) all.emplace_back(options.regions);
  for (const Path& path : sheet_.files()) all.push_back(path);
  return all;
}

ReadStore RawStage::collect(const std::vector<Region>& regions, Task& task) const {
  const RawOptions& options = request_.options.raw;
  for (const Path& path : inputs()) task.inputs().add(path);
  std::optional<Fasta> fasta;
  if (!options.fasta.empty())
    fasta.emplace(options.fasta, references_.fasta_records(regions), task);
  const DecodingRules rules = decoding_rules(modality_, options, fasta ? &*fasta : nullptr);
  ReadStore reads;
  task.inputs().guard(
      [&] { reads = collect_reads(files_, regions, !options.regions.empty(), rules, task); });

  Summary& summary = task.summary();
  summary.state("modality", std::string(name_of(modality_)));
  summarise_reads(files_.front(), reads.tally, rules, summary);
  std::vector<std::string> empty;
  for (const RegionReads& block : reads.blocks) {
    if (block.rows.empty()) empty.push_back(block.region.label);
  }
  if (!empty.empty())
    summary.info(Code::Missing, "var", "no reads, and so no columns, for: " + list_groups(empty));
  std::erase_if(reads.blocks, [](const RegionReads& block) { return block.rows.empty(); });
  return reads;
}

Outcome RawStage::save(ReadStore reads, const Output& output, Task& task) const {
  // The history records the layout that was used.
  StageRequest settled = request_;
  RawOptions& options = settled.options.raw;
  options.columns = settled_layout(options.columns, reads.blocks.size());
  Dataset dataset = raw_dataset(std::move(reads), modality_, options, task.summary());
  label_reads(dataset, request_.options.samples, task.summary());
  for (const std::string& tag : *options.tags) {
    if (options.tags.given && !dataset.obs.columns.contains(tag))
      task.summary().warn(Code::Missing, "[[tags]]", "no read has the tag " + tag);
  }
  state_samples(dataset.obs, task.summary());
  sheet_.apply(dataset.obs, task.summary());
  layout::read_cohort_samples(dataset);  // Refuses a wrong grouping.
  return save_stage(std::move(dataset), Stages::Raw, settled, inputs(), output, task);
}

Outcome run_raw(StageRequest request, Task& task) {
  check_request(request, task);
  const Output output = request.output;
  // Reading the headers waits for a pipe's end, which may be hours away.
  if (std::ranges::any_of(request.inputs, is_pipe)) check_stage_output(output, request.inputs);
  const RawStage stage(std::move(request), task);
  check_stage_output(output, stage.inputs());
  within({stage.alignments().front().string(), {}}, [&] { check_total_length(stage.regions()); });
  return stage.save(stage.collect(stage.regions(), task), output, task);
}

}  // namespace adata::smf
