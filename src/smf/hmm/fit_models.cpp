#include "smf/hmm/fit_models.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "adata/ordered_queue.hpp"
#include "core/text.hpp"
#include "model/columns.hpp"
#include "numeric/hmm/evidence.hpp"
#include "runtime/progress.hpp"
#include "smf/hmm/feature_sets.hpp"

namespace adata::smf {
namespace {

using numeric::HmmModel;
using numeric::Transitions;

/// `pairs` pairs of probabilities, each adding up to 1; nothing if the setting holds anything else.
std::optional<std::vector<double>> distributions_in(const std::vector<std::string>& items,
                                                    std::size_t pairs) {
  if (items.size() != 2 * pairs) return std::nullopt;
  std::vector<double> chances;
  for (const std::string& item : items) {
    chances.push_back(parse_decimal(item).value_or(-1));
    if (!(chances.back() > 0 && chances.back() < 1)) return std::nullopt;
    if (chances.size() % 2 == 0 && std::abs(chances.back() + chances.end()[-2] - 1) > 1e-6)
      return std::nullopt;
  }
  return chances;
}

std::vector<double> distributions_of(const Settings& settings, const char* name,
                                     std::vector<double> usual) {
  const std::vector<std::string> items = flattened_items(settings.text(name));
  if (items.empty()) return usual;
  if (auto chances = distributions_in(items, usual.size() / 2)) return *chances;
  throw UsageError(fmt::format("{} is '{}'", settings.flag_of(name), settings.text(name)),
                   usual.size() == 2
                       ? "Give two chances above 0 that add up to 1, such as 0.5,0.5"
                       : "Give two rows of chances above 0 that each add up to 1, such as "
                         "[[0.8,0.2],[0.2,0.8]]");
}

HmmModel::Emission starting_emission(const Settings& settings) {
  constexpr const char* kName = "hmm_init_emission_probs";
  std::vector<double> ones;
  for (const std::string& item : flattened_items(settings.text(kName)))
    ones.push_back(parse_decimal(item).value_or(-1));
  if (ones.size() != 2) {
    const std::vector<double> rows = distributions_of(settings, kName, {0.2, 0.8, 0.8, 0.2});
    ones = {rows[1], rows[3]};
  }
  // Equal ones could never be told apart.
  if (ones[0] != ones[1] && std::ranges::all_of(ones, [](double p) { return p > 0 && p < 1; }))
    return {ones[0], ones[1]};
  throw UsageError(fmt::format("{} is '{}'", settings.flag_of(kName), settings.text(kName)),
                   "Give each state a different chance of a 1, such as 0.8,0.2");
}

/// FNV-1a and SplitMix's finish, which unlike std::hash are the same everywhere.
std::uint64_t hash_of_name(const std::string& name) {
  std::uint64_t hash = 0xCBF29CE484222325;
  for (const char c : name) hash = (hash ^ static_cast<unsigned char>(c)) * 0x100000001B3;
  hash = (hash ^ hash >> 30) * 0xBF58476D1CE4E5B9;
  hash = (hash ^ hash >> 27) * 0x94D049BB133111EB;
  return hash ^ hash >> 31;
}

class ModelFitter {
 public:
  ModelFitter(const Track& track, const Experiment& experiment, const std::vector<Cohort>& cohorts,
              const FitPlan& plan, Task& task)
      : track_(track),
        experiment_(experiment),
        cohorts_(cohorts),
        plan_(plan),
        task_(task),
        own_(cohorts.size()) {
    for (const std::string& name : read_texts(experiment.dataset.obs.index))
      hashes_.push_back(hash_of_name(name));
    for (const Cohort& cohort : cohorts) {
      std::erase_if(rows_.emplace_back(cohort.rows),
                    [&](Index row) { return track.span(row).empty(); });
    }
    start_ = starting_model();
  }

  std::vector<CohortModel> run() {
    in_parallel(cohorts_.size(), [&](std::size_t i) { fit_alone(i); });
    fit_pools();
    // A control must not shape the pool that it has been found not to belong to.
    if (set_controls_aside()) fit_pools();
    if (plan_.share_transitions)
      in_parallel(cohorts_.size(), [&](std::size_t i) { adapt_pool(i); });

    std::vector<CohortModel> models;
    for (std::size_t i = 0; i < own_.size(); ++i) models.push_back(own_[i] ? *own_[i] : pool_of(i));
    report_on(models);
    return models;
  }

 private:
  template <class Work>
  void in_parallel(std::size_t count, const Work& work) const {
    OrderedQueue queue(task_);
    for (std::size_t i = 0; i < count; ++i) {
      queue.submit([&, i]() -> OrderedQueue::Finish {
        work(i);
        return nullptr;
      });
      task_.progress().step_reached(static_cast<double>(i) / static_cast<double>(count));
    }
    queue.drain();
  }

  HmmModel starting_model() const {
    HmmModel model = plan_.start;
    model.emissions.resize(track_.types().size(), plan_.start.emissions.front());
    if (model.transitions == Transitions::Distance) {
      Index bases = 1;
      Index sites = 1;
      for (const std::vector<Index>& rows : rows_) {
        for (const Index row : rows) {
          bases += track_.span(row).size();
          sites += track_.read(row).called().size();
        }
      }
      const double sites_per_base = static_cast<double>(sites) / static_cast<double>(bases);
      model.leave_accessible *= sites_per_base;
      model.leave_protected *= sites_per_base;
    }
    return model.normalised();
  }

  bool is_enough(const std::vector<Index>& rows) const {
    return std::ssize(rows) >= plan_.least_reads;
  }

  std::vector<numeric::HmmRead> sample_of(std::vector<Index> rows) const {
    if (std::ssize(rows) > plan_.most_reads) {
      std::ranges::nth_element(rows, rows.begin() + plan_.most_reads, {},
                               [&](Index row) { return std::pair(hashes_[row], row); });
      rows.resize(plan_.most_reads);
    }
    return track_.reads(std::move(rows));
  }

  std::optional<CohortModel> fit(const std::vector<Index>& rows, const char* fitted_to,
                                 const HmmModel& start,
                                 const numeric::HmmFitOptions& options = {}) const {
    const std::vector<numeric::HmmRead> reads = sample_of(rows);
    numeric::HmmFit fitted = numeric::fit_hmm(reads, start, options, task_);
    if (!numeric::shows_two_states(reads, fitted)) return std::nullopt;
    return CohortModel{std::move(fitted.model), fitted_to, false, std::ssize(reads),
                       std::move(fitted.log_likelihoods)};
  }

  CohortModel no_states() const { return {start_, "nothing"}; }

  /// Leaves to the pools a cohort that is too small to settle the matter, or that is to share their
  /// transitions.
  void fit_alone(std::size_t i) {
    // Among so many, a correlation of 0.1 between nearby calls is five standard errors.
    constexpr Index kTellingCalls = 2500;
    if (!is_enough(rows_[i])) return;
    if (auto fitted = fit(rows_[i], "sample", start_)) {
      if (!plan_.share_transitions) own_[i] = std::move(fitted);
      return;
    }
    Index calls = 0;
    for (const numeric::HmmRead& read : sample_of(rows_[i])) calls += read.called().size();
    if (calls >= kTellingCalls) own_[i] = no_states();
  }

  void adapt_pool(std::size_t i) {
    if (own_[i] || !is_enough(rows_[i])) return;
    own_[i] = fit(rows_[i], "sample", pool_of(i).model, {.iterations = 5, .emissions_only = true});
  }

  /// Fits the pools that cohorts without a model need, to all but those of one state.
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
    in_parallel(groups.size(), [&](std::size_t i) {
      if (const std::vector<Index>& rows = strand_rows.at(groups[i]); is_enough(rows))
        strand_pools_.at(groups[i]) = fit(rows, "reference strand", start_);
    });
    if (std::ranges::any_of(strand_pools_, [](const auto& entry) { return !entry.second; }))
      whole_pool_ = fit(all_rows, "all reads", start_);
  }

  /// Denies its pool's model to each cohort whose calls contradict it. Returns whether any did.
  bool set_controls_aside() {
    const auto undecided = [&] {
      return std::ranges::count_if(own_, [](const auto& own) { return !own; });
    };
    const Index before = undecided();
    in_parallel(own_.size(), [&](std::size_t i) {
      if (own_[i]) return;
      const CohortModel pool = pool_of(i);
      if (pool.has_states() && numeric::contradicts(sample_of(rows_[i]), pool.model, task_))
        own_[i] = no_states();
    });
    return undecided() < before;
  }

  CohortModel pool_of(std::size_t cohort) const {
    const std::optional<CohortModel>& strand = strand_pools_.at(cohorts_[cohort].group);
    if (!strand && !whole_pool_) return no_states();
    CohortModel pool = strand ? *strand : *whole_pool_;
    pool.pooled = true;
    return pool;
  }

  void report_on(const std::vector<CohortModel>& models) const {
    std::vector<std::string> few_reads;
    std::vector<std::string> few_calls;
    std::vector<std::string> one_state;
    for (std::size_t i = 0; i < models.size(); ++i) {
      if (rows_[i].empty() || (models[i].has_states() && !models[i].pooled)) continue;
      (!models[i].has_states() ? one_state
       : is_enough(rows_[i])   ? few_calls
                               : few_reads)
          .push_back(name_of(cohorts_[i], experiment_));
    }
    const std::string element = track_.label() + " model";
    Summary& summary = task_.summary();
    if (!few_reads.empty()) {
      summary.info(Code::TooLittleData, element,
                   fmt::format("pooled for {} of fewer than {} reads: {}",
                               counted(std::ssize(few_reads), "group"), plan_.least_reads,
                               list_names(few_reads)));
    }
    if (!few_calls.empty())
      summary.info(Code::TooLittleData, element,
                   "pooled where the calls are too few to fit: " + list_names(few_calls));
    report_one_state(one_state, track_, experiment_, summary);
  }

  const Track& track_;
  const Experiment& experiment_;
  const std::vector<Cohort>& cohorts_;
  const FitPlan& plan_;
  Task& task_;
  /// For each cohort, its own model or the finding that it has one state. The others use a pool's.
  std::vector<std::optional<CohortModel>> own_;
  HmmModel start_;
  std::vector<std::uint64_t> hashes_;
  /// Each cohort's rows with calls.
  std::vector<std::vector<Index>> rows_;
  std::map<std::size_t, std::optional<CohortModel>> strand_pools_;
  std::optional<CohortModel> whole_pool_;
};

}  // namespace

std::optional<Transitions> transitions_named(const std::string& name) {
  const auto* const found = std::ranges::find(kTransitionNames, lower_case(name));
  if (found == kTransitionNames.end()) return std::nullopt;
  return static_cast<Transitions>(found - kTransitionNames.begin());
}

FitPlan::FitPlan(const Settings& settings) {
  constexpr Index kAll = 1'000'000'000;
  least_reads = settings.whole("hmm_min_fit_reads", 1, kAll);
  most_reads =
      settings.number("hmm_max_fit_reads") ? settings.whole("hmm_max_fit_reads", 1, kAll) : kAll;

  const std::string strategy = lower_case(settings.text("hmm_fit_strategy"));
  share_transitions = strategy == "shared_transitions";
  if (!share_transitions && !strategy.empty() && strategy != "per_group") {
    throw UsageError("--fit-strategy is '" + strategy + "'",
                     "Give per_group or shared_transitions");
  }
  const std::string kind = settings.text("hmm_transitions");
  const auto transitions = kind.empty() ? Transitions::Distance : transitions_named(kind);
  if (!transitions) throw UsageError("--transitions is '" + kind + "'", "Give distance or site");

  // The distance model's states must begin with some memory, or no gap differs from another.
  const double leave = transitions == Transitions::Site ? 0.5 : 0.1;
  const std::vector<double> moves =
      distributions_of(settings, "hmm_init_transition_probs", {1 - leave, leave, leave, 1 - leave});
  start = {*transitions,
           distributions_of(settings, "hmm_init_start_probs", {0.5, 0.5}).front(),
           moves[1],
           moves[2],
           {starting_emission(settings)}};
}

std::string name_of(const Cohort& cohort, const Experiment& experiment) {
  return cohort.sample + " on " + experiment.groups[cohort.group].name;
}

void report_one_state(const std::vector<std::string>& cohorts, const Track& track,
                      const Experiment& experiment, Summary& summary) {
  if (cohorts.empty()) return;
  const std::string element = track.label() + " model";
  // Even methylation is nothing amiss.
  if (track.label() == "CpG" && experiment.targets().size() > 1) {
    summary.info(
        Code::NoEvidence, element,
        "no patches are called where methylation is even along the reads: " + list_names(cohorts));
  } else {
    summary.warn(Code::NoEvidence, element,
                 "no footprints are called where the calls show only one state, as on naked DNA or "
                 "without enzyme: " +
                     list_names(cohorts));
  }
}

std::vector<CohortModel> fit_models(const Track& track, const Experiment& experiment,
                                    const std::vector<Cohort>& cohorts, const FitPlan& plan,
                                    Task& task) {
  return ModelFitter(track, experiment, cohorts, plan, task).run();
}

}  // namespace adata::smf
