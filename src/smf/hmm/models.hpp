#pragma once

#include "smf/hmm/mark.hpp"

namespace adata::smf {

/// A model for each cohort: its own, or failing that the first that can be fitted of its reference
/// strand's and that of all reads. A cohort whose calls show one state gets none with states.
MarkModels fit_models(const MarkCalls& calls, const HmmOptions& options, Task& task);

/// For each cohort, the stored model of the same sample and reference strand; or else the mean of
/// that strand's models, or of all, weighted by their reads. A cohort whose calls contradict such a
/// mean gets none with states.
MarkModels reuse_models(const std::vector<ModelRecord>& stored, const MarkCalls& calls,
                        const HmmOptions& options, Task& task);

/// One for each mark and cohort.
std::vector<ModelRecord> records_of(const std::vector<MarkPtr>& marks);

/// Says that these cohorts have no features, and why.
void note_one_state(const std::vector<std::string>& cohorts, const MarkCalls& calls,
                    Summary& summary);

}  // namespace adata::smf
