#pragma once

#include "adata/smf/preprocess/read_calls.hpp"

namespace adata::smf {

/// One byte for each row, as a boolean column stores it.
using RowFlags = std::vector<std::uint8_t>;

/// The obs column of the first filter that each read fails. Its categories are all the filters that
/// were applied, in order.
inline constexpr const char* kFailedFilterColumn = "failed_filter";

/// Adds that, the passes_* flags of QC and deaminase_PCR_chimera to obs, counts each filter's loss
/// in the report, and returns passes_qc. If no read passes, it throws, naming the filter that fails
/// most.
RowFlags check_quality(Experiment& experiment, const ReadCalls& calls,
                       const std::vector<SiteType>& targets, const Settings& settings,
                       Report& report);

}  // namespace adata::smf
