#pragma once

#include "smf/decoder/two_state_decoder.hpp"
#include "smf/hmm/training_reads.hpp"

namespace adata::smf {

/// A model for each cohort. A two-state one is its own, or failing that the first that can be
/// fitted of its reference strand's and that of all reads. A cohort whose calls show one state gets
/// none with states.
MarkModels fit_models(const MarkCalls& calls, TransitionModel kind, const HmmOptions& options,
                      const ControlOptions& controls, Task& task);

struct LearningInputs {
  const MarkCalls& calls;
  const ReadPicker& picker;
  /// By distance.
  const TwoStateDecoder& simple;
  const HmmOptions& options;
  const ControlOptions& controls;
};

/// Replaces each cohort's two-state model by the model of lengths of its sample, or if that is
/// small of all reads. Whether a cohort has states is judged again
/// where its sample's other reads, or their whole lengths, say more.
MarkModels learn_lengths(const LearningInputs& inputs, std::vector<CohortModel> models, Task& task);

/// The kind of the stored models of these sites, which the options may not contradict.
TransitionModel stored_kind(const std::vector<ModelRecord>& stored,
                            const std::vector<SiteType>& types,
                            std::optional<TransitionModel> given);

/// For each cohort, what StoredModels finds for its reads.
MarkModels reuse_models(std::vector<ModelRecord> stored, const MarkCalls& calls,
                        const HmmOptions& options, Task& task);

/// One for each mark and cohort.
std::vector<ModelRecord> records_of(const std::vector<MarkPtr>& marks);

/// Whether there are so many calls that two states would show.
bool are_telling(std::span<const CalledRead> reads);

inline constexpr const char* kOneStateWarning =
    "no footprints are called where the calls show only one state, as on naked DNA or without "
    "enzyme: ";

/// Says that these cohorts have no features, and why.
void note_one_state(const std::vector<std::string>& cohorts, const MarkCalls& calls,
                    Summary& summary);

}  // namespace adata::smf
