#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <map>

#include "core/text.hpp"
#include "smf/hmm/models.hpp"
#include "smf/model/group_notes.hpp"
#include "smf/model/in_parallel.hpp"

namespace adata::smf {
namespace {

class ModelFitter {
 public:
  ModelFitter(const MarkCalls& calls, const ReadPicker& picker, const TwoStateDecoder& decoder,
              const HmmOptions& options, Task& task)
      : picker_(picker),
        decoder_(decoder),
        cohorts_(calls.experiment().cohorts),
        molecules_(calls.experiment().molecules),
        options_(options),
        task_(task),
        own_(cohorts_.size()) {
    std::vector<Index> all;
    for (const Cohort& cohort : cohorts_) {
      rows_.push_back(calls.with_calls(cohort.rows));
      std::ranges::copy(rows_.back(), std::back_inserter(all));
    }
    start_ = decoder.starting_model(calls.reads(std::move(all)));
  }

  std::vector<CohortModel> run() {
    in_parallel(cohorts_.size(), task_, [&](std::size_t i) { fit_alone(i); });
    fit_pools();
    // A control must not shape the pool that it has been found not to belong to.
    if (set_controls_aside()) fit_pools();
    if (shares_transitions())
      in_parallel(cohorts_.size(), task_, [&](std::size_t i) { adapt_pool(i); });

    std::vector<CohortModel> models;
    for (std::size_t i = 0; i < own_.size(); ++i) models.push_back(own_[i] ? *own_[i] : pool_of(i));
    return models;
  }

 private:
  bool shares_transitions() const {
    return *options_.fit_strategy == FitStrategy::SharedTransitions;
  }

  bool is_enough(const std::vector<Index>& rows) const {
    return molecules_.count_among(rows) >= *options_.min_fit_reads;
  }

  /// Starts afresh, unless there is a `shared` model to adapt.
  std::optional<CohortModel> fit(const std::vector<Index>& rows, FittedTo source,
                                 const Model* shared = nullptr) const {
    const std::vector<CalledRead> reads = picker_.in_blocks(rows);
    std::optional<FittedModel> fitted = shared != nullptr ? decoder_.adapt(reads, *shared, task_)
                                                          : decoder_.fit(reads, *start_, task_);
    if (!fitted) return std::nullopt;
    return CohortModel{{source, false, molecules_.count_among(picker_.pick(rows)),
                        std::move(fitted->log_likelihoods)},
                       fitted->model};
  }

  CohortModel no_states() const { return {{}, start_}; }

  /// Gives a cohort its own model, or finds that it has one state. It is left to the pools if it is
  /// too small for either, or is to share their transitions.
  void fit_alone(std::size_t i) {
    if (!is_enough(rows_[i])) return;
    if (auto fitted = fit(rows_[i], FittedTo::Sample)) {
      if (!shares_transitions()) own_[i] = std::move(fitted);
      return;
    }
    if (are_telling(picker_.in_blocks(rows_[i]))) own_[i] = no_states();
  }

  void adapt_pool(std::size_t i) {
    if (own_[i] || !is_enough(rows_[i])) return;
    own_[i] = fit(rows_[i], FittedTo::Sample, pool_of(i).model.get());
  }

  /// Fits the pools that the undecided cohorts need. Cohorts of one state are left out of them.
  void fit_pools() {
    std::map<std::size_t, std::vector<Index>> strand_rows;
    std::vector<Index> all_rows;
    strand_pools_.clear();
    for (std::size_t i = 0; i < own_.size(); ++i) {
      if (!own_[i]) strand_pools_.try_emplace(cohorts_[i].group);
      if (own_[i] && !own_[i]->has_states()) continue;
      std::ranges::copy(rows_[i], std::back_inserter(strand_rows[cohorts_[i].group]));
      std::ranges::copy(rows_[i], std::back_inserter(all_rows));
    }
    std::vector<std::size_t> groups;
    for (const auto& entry : strand_pools_) groups.push_back(entry.first);
    in_parallel(groups.size(), task_, [&](std::size_t i) {
      if (const std::vector<Index>& rows = strand_rows.at(groups[i]); is_enough(rows))
        strand_pools_.at(groups[i]) = fit(rows, FittedTo::ReferenceStrand);
    });
    if (std::ranges::any_of(strand_pools_, [](const auto& entry) { return !entry.second; }))
      whole_pool_ = fit(all_rows, FittedTo::AllReads);
  }

  /// Denies its pool's model to each cohort whose calls contradict it. Returns whether any did.
  bool set_controls_aside() {
    std::atomic<bool> any = false;
    in_parallel(own_.size(), task_, [&](std::size_t i) {
      if (own_[i]) return;
      const CohortModel pool = pool_of(i);
      if (!pool.has_states() ||
          !TwoStateDecoder::contradicts(picker_.in_blocks(rows_[i]), *pool.model, task_))
        return;
      own_[i] = no_states();
      any = true;
    });
    return any;
  }

  CohortModel pool_of(std::size_t cohort) const {
    const std::optional<CohortModel>& strand = strand_pools_.at(cohorts_[cohort].group);
    if (!strand && !whole_pool_) return no_states();
    CohortModel pool = strand ? *strand : *whole_pool_;
    pool.pooled = true;
    return pool;
  }

  const ReadPicker& picker_;
  const TwoStateDecoder& decoder_;
  const std::vector<Cohort>& cohorts_;
  const Molecules& molecules_;
  const HmmOptions& options_;
  Task& task_;
  /// For each cohort, its own model or the finding that it has one state. The others use a pool's.
  std::vector<std::optional<CohortModel>> own_;
  ModelPtr start_;
  /// Each cohort's rows with calls.
  std::vector<std::vector<Index>> rows_;
  std::map<std::size_t, std::optional<CohortModel>> strand_pools_;
  std::optional<CohortModel> whole_pool_;
};

void note_on(const std::vector<CohortModel>& models, const MarkCalls& calls, Index least_reads,
             Summary& summary) {
  std::vector<std::string> few_reads;
  std::vector<std::string> few_calls;
  std::vector<std::string> one_state;
  for (std::size_t i = 0; i < models.size(); ++i) {
    const Cohort& cohort = calls.experiment().cohorts[i];
    const Index reads = std::ssize(calls.with_calls(cohort.rows));
    if (reads == 0 || (models[i].has_states() && !models[i].pooled)) continue;
    (!models[i].has_states() ? one_state
     : reads >= least_reads  ? few_calls
                             : few_reads)
        .push_back(cohort.name.text());
  }
  const std::string element = calls.label() + " model";
  if (!few_reads.empty()) {
    summary.info(
        Code::TooLittleData, element,
        fmt::format("pooled for {} of fewer than {} reads: {}",
                    counted(std::ssize(few_reads), "group"), least_reads, list_groups(few_reads)));
  }
  if (!few_calls.empty())
    summary.info(Code::TooLittleData, element,
                 "pooled where the calls are too few to fit: " + list_groups(few_calls));
  note_one_state(one_state, calls, summary);
}

}  // namespace

bool are_telling(std::span<const CalledRead> reads) {
  // Among so many, a correlation of 0.1 between nearby calls is five standard errors.
  constexpr Index kTellingCalls = 2500;
  Index calls = 0;
  for (const CalledRead& read : reads) calls += read.called().size();
  return calls >= kTellingCalls;
}

void note_one_state(const std::vector<std::string>& cohorts, const MarkCalls& calls,
                    Summary& summary) {
  if (cohorts.empty()) return;
  const std::string element = calls.label() + " model";
  // The cell's own methylation may well be the same all along a read, so that is no warning.
  if (calls.label() == "CpG" && calls.experiment().targets.size() > 1) {
    summary.info(
        Code::NoEvidence, element,
        "no patches are called where methylation is even along the reads: " + list_groups(cohorts));
  } else {
    summary.warn(Code::NoEvidence, element, kOneStateWarning + list_groups(cohorts));
  }
}

MarkModels fit_models(const MarkCalls& calls, TransitionModel kind, const HmmOptions& options,
                      const ControlOptions& controls, Task& task) {
  const ReadPicker picker(calls, *options.max_fit_reads, task);
  const auto simple =
      std::make_shared<TwoStateDecoder>(two_state_kind(kind), calls.types(), options);
  MarkModels fitted{simple, ModelFitter(calls, picker, *simple, options, task).run()};
  if (kind == TransitionModel::Lengths)
    fitted =
        learn_lengths({calls, picker, *simple, options, controls}, std::move(fitted.models), task);
  note_on(fitted.models, calls, *options.min_fit_reads, task.summary());
  return fitted;
}

}  // namespace adata::smf
