#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "adata/convert.hpp"
#include "adata/smf_options.hpp"

// Single-molecule footprinting: from alignments through the registry's stages. These functions are
// in the library adata::smf. Each checks all of its options, and its output, before any long work.
namespace adata::smf {

struct StageRequest {
  /// For raw, the alignments or folders of them. For a later stage, the one file of the stage
  /// before.
  std::vector<Path> inputs;
  Options options;
  /// An h5ad file or a Zarr store.
  Output output;
  /// The command line, for the history.
  std::vector<std::string> argv;
};

/// Alignments to one row for each read, and one column for each position of each reference or
/// region.
Outcome run_raw(StageRequest request, Task& task);

/// Adds binary calls, per-read statistics, QC flags, duplicates and the embedding.
Outcome run_preprocess(StageRequest request, Task& task);

/// Adds clusters, site-by-site statistics, autocorrelation and the nucleosome repeat length.
Outcome run_spatial(StageRequest request, Task& task);

/// Adds fitted models, each base's state, features as intervals, and peaks.
Outcome run_hmm(StageRequest request, Task& task);

struct PipelineRequest {
  /// The alignments, or folders of them.
  std::vector<Path> inputs;
  /// `options.run.output` is the folder for the results.
  Options options;
  /// Replace files that no earlier run made, or that were changed since.
  bool overwrite = false;
  std::vector<std::string> argv;
};

/// What became of one stage or report of a pipeline.
struct Milestone {
  enum class Status { Made, Reused, Skipped };

  /// Empty unless regions are split.
  std::string region;
  /// A stage, "report", "read" for the one pass that serves all regions, or empty if skipped.
  std::string name;
  Path input;
  Path output;
  Status status;
  /// Of a stage that was made.
  std::optional<Outcome> outcome;
  /// Its own notes, valid during the call. For a region that was skipped, it holds the reason.
  const Summary& summary;
};

/// Makes the four stages and the report in the result folder, but for those that are current. When
/// regions are split, one that leaves nothing to analyse is skipped, unless all do. `on_milestone`
/// is called on the calling thread.
void run_pipeline(const PipelineRequest& request, const Task& task,
                  const std::function<void(const Milestone&)>& on_milestone);

struct StreamRequest {
  std::vector<Path> inputs;
  Options options;
  FileOutput output;
  /// The command line, for the header of a BAM file.
  std::vector<std::string> argv;
};

/// Copies the records of one file of alignments to a BAM file, in order, and gives each the tags of
/// its nucleosomes, accessible patches and footprints. A sorted file gets an index. The output may
/// be `-`, for standard output.
void write_called_reads(StreamRequest request, Task& task);

/// Writes the share of molecules with a feature at each position, and their number, as bedGraph or
/// bigWig by the output's extension. The inputs are alignments or stage files. Returns the files
/// written, of which the first is the output itself.
std::vector<Path> write_pileup(StreamRequest request, Task& task);

/// Alignments to one row for each molecule at each motif, and one column for each offset from it.
Outcome run_sites(StageRequest request, Task& task);

/// Writes one self-contained HTML page with the figures that a file has the data for, at any stage
/// from raw on. With a `region`, such as chr1:101-200 or a name from the BED file, the page is for
/// that stretch alone.
void write_report(const Path& input, const FileOutput& output, Task& task,
                  const std::string& region = {});

struct BedRequest {
  Path input;
  FileOutput output;
  /// A group, or one class.
  std::string features = "footprint";
  bool merged = false;
};

/// Writes an hmm stage's features as sorted BED12: a line for each read that has any, and a block
/// for each feature.
void write_bed(const BedRequest& request, Task& task);

/// Writes the FASTA that conversion reads are aligned to: each record unconverted, and for each of
/// `conversions` fully converted on either strand.
void write_converted_reference(const Path& fasta, const std::vector<ConversionType>& conversions,
                               const FileOutput& output, Task& task);

}  // namespace adata::smf
