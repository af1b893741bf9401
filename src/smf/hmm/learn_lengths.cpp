#include <algorithm>
#include <map>

#include "smf/decoder/length_decoder.hpp"
#include "smf/hmm/models.hpp"
#include "smf/model/controls.hpp"
#include "smf/model/in_parallel.hpp"

namespace adata::smf {
namespace {

using numeric::kAccessible;
using numeric::kProtected;

/// Some 8,000 nucleosomes. Four times as many would put one more base in 2,000 right.
constexpr Index kTrainingBases = 1'500'000;
/// Enough to tell whether there are two states.
constexpr Index kTellingBases = 100'000;

class LengthLearner {
 public:
  LengthLearner(const LearningInputs& inputs, std::vector<CohortModel> models, Task& task)
      : in_(inputs),
        cohorts_(inputs.calls.experiment().cohorts),
        decoder_(std::make_shared<LengthDecoder>(inputs.calls.types(), inputs.options)),
        models_(std::move(models)),
        task_(task) {}

  MarkModels run() {
    find_states_in_whole_reads();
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

    const numeric::LengthModel start =
        LengthDecoder::unshaped(TwoStateDecoder::hmm_of(*largest->model), in_.calls.types());
    prior_.rates = start.rates;
    take_control(kAccessible, in_.controls.positive_control, "[[positive_control]]");
    take_control(kProtected, in_.controls.negative_control, "[[negative_control]]");
    const CohortModel pool = fit(all, start, FittedTo::AllReads);
    const std::map<std::string, CohortModel> own = fit_samples(of_sample, pool);
    for (std::size_t i = 0; i < models_.size(); ++i) {
      if (models_[i].has_states()) models_[i] = own.at(cohorts_[i].name.sample);
    }
    return {decoder_, std::move(models_)};
  }

 private:
  std::optional<FittedModel> two_states_in(const ReadSample& sample) const {
    return in_.simple.fit(sample.reads, *in_.simple.starting_model(sample.reads), task_);
  }

  /// A region may be too short to show two states. A contig is judged apart from the others, as it
  /// may be a naked spike-in.
  void find_states_in_whole_reads() {
    struct Doubt {
      std::vector<std::size_t> cohorts;
      std::vector<Index> rows;
    };
    Named<Doubt> doubts;
    for (std::size_t i = 0; i < models_.size(); ++i) {
      std::vector<Index> rows = in_.calls.with_calls(cohorts_[i].rows);
      std::erase_if(rows, [&](Index row) { return !in_.picker.is_whole(row); });
      if (models_[i].has_states() || rows.empty()) continue;
      const std::string key =
          cohorts_[i].name.sample + '\n' + in_.calls.experiment().groups[cohorts_[i].group].contig;
      Doubt& doubt = doubts.contains(key) ? *doubts.find(key) : doubts.set(key, {});
      doubt.cohorts.push_back(i);
      std::ranges::copy(rows, std::back_inserter(doubt.rows));
    }
    in_parallel(doubts.size(), task_, [&](std::size_t i) {
      const Doubt& doubt = std::next(doubts.begin(), static_cast<Index>(i))->value;
      const ReadSample sample = in_.picker.with_whole_reads(doubt.rows, kTellingBases);
      const std::optional<FittedModel> fitted = two_states_in(sample);
      if (!fitted) return;
      for (const std::size_t cohort : doubt.cohorts)
        models_[cohort] = {{FittedTo::Sample, false, std::ssize(sample.rows)}, fitted->model};
    });
  }

  /// A control is in one state throughout, so its calls give that state's pattern of rates
  /// directly.
  void take_control(int state, const std::string& name, const std::string& option) {
    constexpr double kPriorCalls = 20;
    if (name.empty()) return;
    const std::vector<Index> rows = control_rows(in_.calls.experiment(), name, option);
    numeric::ContextRates& rates = prior_.rates[state];
    numeric::ContextCounts counts;
    // Whether its calls are nearer to the rates of its own state than to those of the other.
    double lead = 0;
    const ReadSample sample = in_.picker.with_whole_reads(rows, kTrainingBases);
    for (const CalledRead& read : sample.reads) {
      for (const numeric::ContextCall& call : context_calls(read)) {
        const double modified = call.modified ? 1 : 0;
        counts.calls[call.context] += 1;
        counts.excess[call.context] += modified - rates[call.context];
        lead += modified - std::sqrt(prior_.rates[kAccessible][call.context] *
                                     prior_.rates[kProtected][call.context]);
      }
    }
    if (state == kAccessible ? lead <= 0 : lead >= 0) {
      task_.summary().warn(
          Code::Doubtful, option,
          "is not used, as " + name +
              (state == kAccessible ? " is hardly modified" : " is much modified"));
    } else if (two_states_in(in_.picker.with_whole_reads(rows, kTellingBases))) {
      task_.summary().warn(Code::Doubtful, option, "is not used, as " + name + " has footprints");
    } else {
      rates = numeric::estimate_rates(counts, rates, rates, kPriorCalls);
      prior_.fixes_rates[state] = true;
      task_.summary().state(state == kAccessible ? "positive_control" : "negative_control", name);
    }
  }

  CohortModel fit(const std::vector<Index>& rows, const numeric::LengthModel& start,
                  FittedTo source) const {
    const ReadSample sample = in_.picker.with_whole_reads(rows, kTrainingBases);
    const numeric::LengthFit fitted =
        numeric::fit_lengths(in_.picker.for_training(sample), start, prior_, task_);
    return {{source, source == FittedTo::AllReads, std::ssize(sample.rows), fitted.log_likelihoods},
            decoder_->model_of(fitted)};
  }

  /// Each sample departs from the pool as far as its own calls bear out.
  std::map<std::string, CohortModel> fit_samples(
      const std::map<std::string, std::vector<Index>>& rows, const CohortModel& pool) {
    const numeric::LengthModel shared = *pool.model->parameters().learned;
    prior_.runs = shared.runs;
    prior_.rates = shared.rates;
    prior_.fixes_runs = *in_.options.fit_strategy == FitStrategy::SharedTransitions;
    std::map<std::string, CohortModel> models;
    std::vector<std::string> large;
    for (const auto& [sample, own] : rows) {
      models[sample] = pool;
      if (std::ssize(own) >= *in_.options.min_fit_reads) large.push_back(sample);
    }
    in_parallel(large.size(), task_, [&](std::size_t i) {
      CohortModel& model = models.at(large[i]);
      if (rows.size() > 1) model = fit(rows.at(large[i]), shared, FittedTo::Sample);
      model.fitted_to = FittedTo::Sample;
      model.pooled = false;
    });
    return models;
  }

  const LearningInputs& in_;
  const std::vector<Cohort>& cohorts_;
  std::shared_ptr<const LengthDecoder> decoder_;
  std::vector<CohortModel> models_;
  numeric::LengthPrior prior_;
  Task& task_;
};

}  // namespace

MarkModels learn_lengths(const LearningInputs& inputs, std::vector<CohortModel> models,
                         Task& task) {
  return LengthLearner(inputs, std::move(models), task).run();
}

}  // namespace adata::smf
