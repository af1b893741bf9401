#include <fmt/format.h>

#include "adata/schema/provenance.hpp"
#include "adata/smf/input/sample_sheet.hpp"
#include "adata/smf/raw/raw_dataset.hpp"
#include "adata/smf/stages.hpp"

namespace adata::smf {
namespace {

constexpr std::array<Setting, 10> kRawSettings{{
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
    kSampleSheet,
    kSampleSheetColumn,
}};

/// A CRAM may need any contig of its header. Otherwise, only those of the regions are read.
std::set<std::string> records_needed(const std::vector<Path>& files,
                                     const std::vector<Region>& regions) {
  std::set<std::string> needed;
  for (const Region& region : regions)
    needed.insert({region.contig, region.contig + std::string(kUnconvertedSuffix)});
  for (const Path& path : files) {
    const AlignmentFile file(path);
    for (const auto& contig : file.contigs()) {
      if (file.is_cram()) needed.insert(contig.first);
    }
  }
  return needed;
}

void report_reads(const ReadStore& reads, const std::vector<Path>& files, Report& report) {
  std::vector<std::string> reasons;
  for (const auto& [reason, count] : reads.skipped)
    reasons.push_back(fmt::format("{} {}", with_commas(count), replace_all(reason, '_', ' ')));
  if (reads.molecules == 0) {
    const char* remedy =
        reads.skipped.contains("no_reference") ? "Pass --fasta, as the reads have no MD tags"
        : reads.skipped.contains("no_calls")
            ? "Check --modality and --mod-codes, and that the aligner kept the MM and ML tags"
            : "Check the input and --regions";
    throw Error({files.front().string(), {}},
                "no read can be used; skipped: " + list_names(reasons), remedy);
  }
  report.count("reads", reads.molecules);
  std::vector<std::string> names = reads.skipped.names();
  std::ranges::sort(names);
  for (const std::string& reason : names) {
    const Index count = *reads.skipped.find(reason);
    report.count("skipped_" + reason, count);
    if ((reason == "stale_tags" || reason == "no_calls" || reason == "no_reference") &&
        count > reads.molecules) {
      report.warn("reads", "most were skipped: " + replace_all(reason, '_', ' '));
    }
  }
}

}  // namespace

std::span<const Setting> raw_settings() { return kRawSettings; }

Outcome run_raw(StageJob job, Context& context) {
  Settings& settings = job.settings;
  if (job.inputs.empty() && !settings.text("input_data_path").empty())
    job.inputs = {settings.text("input_data_path")};
  if (job.inputs.empty()) throw UsageError("no alignments were given", "See adata smf raw --help");
  if (settings.text("smf_modality").empty())
    throw UsageError("the modality is not set", "Pass --modality direct, conversion or deaminase");
  const Modality modality = modality_named(settings.text("smf_modality"));
  settings.settle("smf_modality", lower_case(settings.text("smf_modality")));
  const std::vector<std::string> conversions = settings.list("conversion_types");
  for (const std::string& name : conversions) conversion_named(name);

  const std::vector<Path> files = alignment_paths(job.inputs);
  const SampleSheet sheet(settings);
  const std::string wanted = settings.text("alignment_regions_bed");
  const Path fasta_path = settings.text("fasta");
  std::vector<Path> inputs = files;
  if (!fasta_path.empty()) inputs.push_back(fasta_path);
  if (names_a_file(wanted)) inputs.emplace_back(wanted);
  for (const Path& path : sheet.files()) inputs.push_back(path);
  check_stage_output(job.output, inputs);

  const std::vector<Region> regions = within({files.front().string(), {}}, [&] {
    return choose_regions(wanted, reference_lengths(files, modality));
  });
  std::optional<Fasta> fasta;
  if (!fasta_path.empty()) fasta.emplace(fasta_path, records_needed(files, regions), context);
  const DecodingRules rules{modality, settings.list("mod_codes"),
                            &conversion_named(conversions.empty() ? "5mC" : conversions.front()),
                            settings.truth("input_already_demuxed"), fasta ? &*fasta : nullptr};
  ReadStore reads = collect_reads(files, regions, !wanted.empty(), rules, context);

  Report& report = context.report();
  report.state("modality", settings.text("smf_modality"));
  report_reads(reads, files, report);
  std::vector<std::string> empty;
  for (const Block& block : reads.blocks) {
    if (block.rows.empty()) empty.push_back(block.region.label);
  }
  if (!empty.empty()) report.info("var", "no reads, and so no columns, for: " + list_names(empty));
  std::erase_if(reads.blocks, [](const Block& block) { return block.rows.empty(); });

  Dataset dataset =
      raw_dataset(std::move(reads), modality, settings.text("experiment_name"), report);
  sheet.apply(dataset.obs, report);
  Outcome outcome{"alignments", dataset.shape(), "read", "position"};
  schema::save_with_provenance(
      std::move(dataset), {"load", settings.params(), inputs, settings.config_files(), job.argv},
      job.output, context);
  return outcome;
}

}  // namespace adata::smf
