#pragma once

#include "adata/convert.hpp"
#include "formats/format.hpp"
#include "io/staged_output.hpp"
#include "smf/grouping.hpp"
#include "smf/layout/experiment.hpp"

// Single-molecule footprinting: from alignments through the registry's stages.
namespace adata::smf {

struct StageJob {
  std::vector<Path> inputs;
  Options options;
  Output output;
  /// For the history.
  std::vector<std::string> argv;
};

/// Refuses, before any long work, an output that could not hold a stage or may not be written.
void check_stage_output(const Output& output, const std::vector<Path>& inputs);

/// The stage that an input must have reached, and the one that is made of it.
struct Advance {
  const char* from;
  const char* to;
};

/// The frame of every stage after raw: opens the job's input, lets `work` add to it, and saves it
/// with its history. `other_inputs` are further files that the stage reads.
Outcome advance_stage(const StageJob& job, Advance advance, std::vector<Path> other_inputs,
                      Task& task, const std::function<void(Dataset&)>& work);

/// Alignments to one row for each read, and one column for each position of each reference or
/// region.
Outcome run_raw(StageJob job, Task& task);

/// Binary calls, per-read statistics, QC flags, duplicates and the embedding.
Outcome run_preprocess(StageJob job, Task& task);

/// Clusters, site-by-site statistics, autocorrelation and the nucleosome repeat length.
Outcome run_spatial(StageJob job, Task& task);

/// Writes the FASTA that conversion reads are aligned to: each record unconverted, and for each of
/// `conversions` fully converted on either strand.
void write_converted_reference(const Path& fasta, const std::vector<ConversionType>& conversions,
                               Destination output, Task& task);

}  // namespace adata::smf
