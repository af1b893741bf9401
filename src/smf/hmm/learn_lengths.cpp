#include <algorithm>
#include <map>

#include "numeric/hmm/evidence.hpp"
#include "numeric/spread.hpp"
#include "smf/hmm/models.hpp"
#include "smf/model/controls.hpp"
#include "smf/model/in_parallel.hpp"

namespace adata::smf {
namespace {

using numeric::kAccessible;
using numeric::kProtected;

class LengthLearner {
 public:
  LengthLearner(const LearningInputs& inputs, std::vector<CohortModel> models, Task& task)
      : in_(inputs),
        cohorts_(inputs.calls.experiment().cohorts),
        decoder_(std::make_shared<LengthDecoder>(inputs.calls.types(), inputs.options)),
        models_(std::move(models)),
        task_(task) {}

  MarkModels run() {
    judge_by_sample_and_contig();
    const std::array controls{
        control_counts(kAccessible, in_.controls.positive_control, "[[positive_control]]"),
        control_counts(kProtected, in_.controls.negative_control, "[[negative_control]]")};
    std::map<std::string, std::vector<Index>> of_sample;
    std::vector<Index> all;
    const CohortModel* largest = nullptr;
    for (std::size_t i = 0; i < models_.size(); ++i) {
      if (!models_[i].has_states()) continue;
      const std::vector<Index> rows = in_.calls.with_calls(cohorts_[i].rows);
      std::ranges::copy(rows, std::back_inserter(of_sample[cohorts_[i].name.sample]));
      std::ranges::copy(rows, std::back_inserter(all));
      if (largest == nullptr || models_[i].reads > largest->reads) largest = &models_[i];
    }
    if (largest == nullptr) return {decoder_, std::move(models_)};

    LengthTrainer trainer(decoder_, TwoStateDecoder::hmm_of(*largest->model), in_.options);
    for (const int state : {kAccessible, kProtected}) {
      if (controls[state]) trainer.fix_pattern(state, *controls[state]);
    }
    const CohortModel pool = fit(all, FittedTo::AllReads, trainer);
    const std::map<std::string, CohortModel> own = fit_samples(of_sample, pool, trainer);
    for (std::size_t i = 0; i < models_.size(); ++i) {
      if (models_[i].has_states()) models_[i] = own.at(cohorts_[i].name.sample);
    }
    return {decoder_, std::move(models_)};
  }

 private:
  const Molecules& molecules() const { return in_.calls.experiment().molecules; }

  CohortModel without_states() const { return {{}, in_.simple.starting_model({})}; }

  /// A cohort that could not be fitted alone may be too small or too short to show either one state
  /// or two. Its sample's other regions and whole reads can. A contig is judged apart from the
  /// others, as it may be a naked spike-in.
  void judge_by_sample_and_contig() {
    std::map<std::pair<std::string, std::string>, std::vector<std::size_t>> by_name;
    for (std::size_t i = 0; i < models_.size(); ++i) {
      if (models_[i].fitted_to != FittedTo::Sample)
        by_name[{cohorts_[i].name.sample, in_.calls.experiment().groups[cohorts_[i].group].contig}]
            .push_back(i);
    }
    std::vector<std::vector<std::size_t>> doubtful;
    doubtful.reserve(by_name.size());
    for (auto& entry : by_name) doubtful.push_back(std::move(entry.second));
    in_parallel(doubtful.size(), task_, [&](std::size_t i) { judge_together(doubtful[i]); });
  }

  void judge_together(const std::vector<std::size_t>& cohorts) {
    std::vector<Index> rows;
    for (const std::size_t i : cohorts)
      std::ranges::copy(in_.calls.with_calls(cohorts_[i].rows), std::back_inserter(rows));
    const ReadSample sample = in_.picker.with_whole_reads(rows, kTellingBases);
    const bool are_whole = !sample.whole_reads.empty();
    const std::optional<FittedModel> fitted =
        are_whole ? in_.simple.fit(sample.reads, *in_.simple.starting_model(sample.reads), task_)
                  : std::nullopt;
    if (fitted) {
      for (const std::size_t i : cohorts)
        models_[i] = {{FittedTo::Sample, false, molecules().count_among(sample.rows)},
                      fitted->model};
      return;
    }
    const auto pooled =
        std::ranges::find_if(cohorts, [&](std::size_t i) { return models_[i].has_states(); });
    if (pooled == cohorts.end() ||
        !TwoStateDecoder::contradicts(sample.reads, *models_[*pooled].model, task_))
      return;
    for (const std::size_t i : cohorts) models_[i] = without_states();
  }

  /// A control is in one state throughout, so its calls give that state's rates directly. Nothing
  /// if there is none, or it cannot be what it is said to be.
  std::optional<numeric::ContextCounts> control_counts(int state, const std::string& name,
                                                       const std::string& option) {
    if (name.empty()) return std::nullopt;
    const std::vector<Index> rows = control_rows(in_.calls.experiment(), name, option);
    numeric::ContextCounts counts;
    numeric::Tally all;
    const ReadSample sample = in_.picker.with_whole_reads(rows, kTrainingBases);
    for (const CalledRead& read : sample.reads) {
      read.for_each_call([&](Index site, int /*channel*/, numeric::Tally call) {
        counts.calls[read.sites().contexts[site]] += call.calls;
        counts.modified[read.sites().contexts[site]] += call.ones;
        all += call;
      });
    }
    if (const char* doubt = doubt_about(state, all, rows)) {
      task_.summary().warn(Code::Doubtful, option, "is not used, as " + name + doubt);
      return std::nullopt;
    }
    for (std::size_t i = 0; i < models_.size(); ++i) {
      if (std::ranges::includes(rows, cohorts_[i].rows)) models_[i] = without_states();
    }
    task_.summary().state(state == kAccessible ? "positive_control" : "negative_control", name);
    return counts;
  }

  /// Null if a control with these calls may be in this state throughout.
  const char* doubt_about(int state, numeric::Tally calls, const std::vector<Index>& rows) const {
    // No caller's background is so high, and no useful enzyme's rate so low.
    constexpr double kBetweenStates = 0.12;
    if (calls.calls == 0) return " has no calls";
    if (state == kAccessible && calls.share() < kBetweenStates) return " is hardly modified";
    if (state == kProtected && calls.share() > kBetweenStates) return " is much modified";
    std::vector<CalledRead> in_blocks;
    for (const Index row : numeric::spread(rows, *in_.options.max_fit_reads).chosen) {
      if (!in_.calls.read(row).called().empty()) in_blocks.push_back(in_.calls.read(row));
    }
    return numeric::differ_in_patches(in_blocks) ? " has footprints" : nullptr;
  }

  CohortModel fit(const std::vector<Index>& rows, FittedTo source, LengthTrainer& trainer) const {
    const ReadSample sample = in_.picker.with_whole_reads(rows, kTrainingBases);
    const std::vector<PlacedRead> reads = in_.picker.for_training(sample);
    const bool is_pool = source == FittedTo::AllReads;
    const FittedModel fitted =
        is_pool ? trainer.fit_pool(reads, task_) : trainer.fit_sample(reads, task_);
    return {{source, is_pool, molecules().count_among(sample.rows), fitted.log_likelihoods},
            fitted.model};
  }

  std::map<std::string, CohortModel> fit_samples(
      const std::map<std::string, std::vector<Index>>& rows, const CohortModel& pool,
      LengthTrainer& trainer) {
    std::map<std::string, CohortModel> models;
    std::vector<std::string> large;
    for (const auto& [sample, own] : rows) {
      models[sample] = pool;
      if (molecules().count_among(own) >= *in_.options.min_fit_reads) large.push_back(sample);
    }
    in_parallel(large.size(), task_, [&](std::size_t i) {
      CohortModel& model = models.at(large[i]);
      // The pool of a single sample is that sample's model already.
      if (rows.size() > 1) model = fit(rows.at(large[i]), FittedTo::Sample, trainer);
      model.fitted_to = FittedTo::Sample;
      model.pooled = false;
    });
    return models;
  }

  const LearningInputs& in_;
  const std::vector<Cohort>& cohorts_;
  std::shared_ptr<const LengthDecoder> decoder_;
  std::vector<CohortModel> models_;
  Task& task_;
};

}  // namespace

MarkModels learn_lengths(const LearningInputs& inputs, std::vector<CohortModel> models,
                         Task& task) {
  return LengthLearner(inputs, std::move(models), task).run();
}

}  // namespace adata::smf
