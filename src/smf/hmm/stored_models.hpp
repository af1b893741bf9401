#pragma once

#include "smf/hmm/mark.hpp"

namespace adata::smf {

/// One for each mark and cohort.
std::vector<ModelRecord> records_of(const std::vector<MarkPtr>& marks);

/// For each cohort, the stored model of the same sample and reference strand; or else the mean of
/// that strand's models, or of all, weighted by their reads. A cohort whose calls contradict such a
/// mean gets none with states.
MarkModels reuse_models(const std::vector<ModelRecord>& stored, const MarkCalls& calls,
                        const HmmOptions& options, Task& task);

}  // namespace adata::smf
