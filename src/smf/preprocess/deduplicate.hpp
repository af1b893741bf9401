#pragma once

#include "smf/preprocess/quality_control.hpp"

namespace adata::smf {

/// Clusters copies of one molecule within each sample and reference strand, among the reads that
/// pass QC. With no `sites` every read is its own cluster. Adds the columns and
/// uns["duplicate_read_groups"], and returns passes_dedup.
RowFlags flag_duplicates(const Experiment& experiment, Dataset& dataset, const ReadCalls& calls,
                         const RowFlags& passes_qc, SiteFlags sites,
                         const DuplicateOptions& options, Task& task);

}  // namespace adata::smf
