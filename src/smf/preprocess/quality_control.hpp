#pragma once

#include "smf/preprocess/read_calls.hpp"

namespace adata::smf {

/// One byte for each row, as a boolean column stores it.
using RowFlags = std::vector<std::uint8_t>;

/// One filter's verdict on every read.
struct Filter {
  std::string name;
  /// The option that sets it, as a message names it.
  std::string option;
  RowFlags passes;
  /// What to tell the user if it fails nearly all reads.
  std::string likely_cause;
};

struct Quality {
  std::vector<Filter> filters;
  RowFlags passes;
};

/// Adds failed_filter, the passes_* flags of QC and deaminase_PCR_chimera to obs, and counts each
/// filter's loss in the summary. If no read passes, it throws, naming the filter that fails most
/// and the likely cause.
Quality check_quality(const Experiment& experiment, Dataset& dataset, const ReadCalls& calls,
                      const std::vector<SiteType>& targets, const FilterOptions& options,
                      Summary& summary);

}  // namespace adata::smf
