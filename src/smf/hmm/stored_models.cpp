#include "smf/hmm/stored_models.hpp"

#include <algorithm>
#include <map>

#include "adata/views.hpp"
#include "core/text.hpp"
#include "model/columns.hpp"
#include "numeric/hmm/evidence.hpp"
#include "numeric/spread.hpp"
#include "smf/hmm/fit_models.hpp"

namespace adata::smf {
namespace {

using numeric::HmmModel;

/// Visits each chance in a model with the name of its column.
template <class Model, class Visit>
void for_each_chance(Model& model, const std::vector<SiteType>& types, const Visit& visit) {
  visit("start_accessible", model.start_accessible);
  for (std::size_t i = 0; i < types.size(); ++i) {
    const std::string suffix = i == 0 ? "" : "_" + std::string(name_of(types[i]));
    visit("emission_accessible" + suffix, model.emissions[i].accessible);
    visit("emission_protected" + suffix, model.emissions[i].covered);
  }
  visit("leave_accessible", model.leave_accessible);
  visit("leave_protected", model.leave_protected);
}

std::string site_types_of(const Track& track) {
  std::string names;
  for (const SiteType type : track.types())
    names += (names.empty() ? "" : ",") + std::string(name_of(type));
  return names;
}

/// The rows of a stored table that are for one track.
class ModelTable {
 public:
  ModelTable(const Dataset& source, const Track& track)
      : table_(find_as<Table>(source.uns, "hmm_models")), types_(track.types()) {
    if (table_ == nullptr)
      throw Error(Code::Missing, "has no uns/hmm_models", "Give --models an hmm stage");
    const std::vector<std::string> sites = read_texts(column("site_types"));
    const std::vector<std::string> samples = read_texts(column("sample"));
    const std::vector<std::string> strands = read_texts(column("reference_strand"));
    const std::vector<std::string> origins = read_texts(column("fitted_to"));
    const std::vector<std::string> kinds = read_texts(column("transitions"));
    for (std::size_t row = 0; row < sites.size(); ++row) {
      if (sites[row] != site_types_of(track)) continue;
      const auto transitions = transitions_named(kinds[row]);
      if (!transitions || (!models_.empty() && transitions != models_.front().model.transitions))
        throw unsound("has transitions that are unknown or mixed");
      models_.push_back(read_model(row, *transitions));
      // Such a row holds the starting values, which say nothing of any reads.
      if (origins[row] == "nothing") continue;
      const std::size_t number = models_.size() - 1;
      exact_[{samples[row], strands[row]}] = number;
      of_strand_[strands[row]].push_back(number);
      all_.push_back(number);
    }
    if (models_.empty()) {
      throw Error(Code::Missing, {{}, "uns/hmm_models"},
                  "has no model of the sites " + site_types_of(track),
                  "Fit models instead, or choose other sites with --hmm-sites");
    }
  }

  CohortModel model_for(const std::string& sample, const std::string& strand) const {
    if (has(sample, strand)) return models_[exact_.at({sample, strand})];
    if (all_.empty()) return {models_.front().model, "nothing"};
    const auto similar = of_strand_.find(strand);
    return mean_of(similar != of_strand_.end() ? similar->second : all_);
  }

  bool has(const std::string& sample, const std::string& strand) const {
    return exact_.contains({sample, strand});
  }

 private:
  static Error unsound(const std::string& problem) {
    return {Code::Damaged,
            {{}, "uns/hmm_models"},
            problem,
            "Give --models a file that `adata smf hmm` wrote"};
  }

  const Element& column(const std::string& name) const {
    const Element* found = table_->columns.find(name);
    if (found == nullptr) throw unsound("lacks the column " + name);
    return *found;
  }

  double number(const std::string& name, std::size_t row, double most) {
    if (!numbers_.contains(name)) {
      const ArrayPtr array = as_plain_array(column(name));
      if (!array || !is_real(array->dtype())) throw unsound("has no numbers in " + name);
      numbers_.set(name, cast(array->read_all(), DType::Float64));
    }
    const double value = numbers_.find(name)->as<double>()[row];
    if (!(value >= 0 && value <= most)) throw unsound("has a value out of range in " + name);
    return value;
  }

  CohortModel read_model(std::size_t row, numeric::Transitions transitions) {
    HmmModel model{transitions};
    model.emissions.resize(types_.size());
    for_each_chance(model, types_, [&](const std::string& name, double& chance) {
      chance = number(name, row, 1);
    });
    return {model.normalised(), "stored", number("pooled", row, 1) != 0,
            static_cast<Index>(number("reads", row, 1e12))};
  }

  CohortModel mean_of(const std::vector<std::size_t>& members) const {
    std::map<std::string, double> sums;
    double total = 0;
    CohortModel mean{models_.front().model, "stored", true};
    for (const std::size_t i : members) {
      const auto weight = static_cast<double>(std::max<Index>(models_[i].reads, 1));
      for_each_chance(models_[i].model, types_, [&](const std::string& name, double chance) {
        sums[name] += weight * chance;
      });
      total += weight;
      mean.reads = models_[i].pooled ? std::max(mean.reads, models_[i].reads)
                                     : mean.reads + models_[i].reads;
    }
    for_each_chance(mean.model, types_,
                    [&](const std::string& name, double& chance) { chance = sums[name] / total; });
    mean.model = mean.model.normalised();
    return mean;
  }

  const Table* table_;
  std::vector<SiteType> types_;
  Named<Values> numbers_;
  std::vector<CohortModel> models_;
  std::map<std::pair<std::string, std::string>, std::size_t> exact_;
  std::map<std::string, std::vector<std::size_t>> of_strand_;
  std::vector<std::size_t> all_;
};

}  // namespace

void store_models(const std::vector<TrackPtr>& tracks, const std::vector<Cohort>& cohorts,
                  Experiment& experiment) {
  const std::size_t rows = tracks.size() * cohorts.size();
  Named<std::vector<std::string>> texts;
  Named<std::vector<double>> numbers;
  const auto cell = [rows](auto& columns, const std::string& name, std::size_t row,
                           const auto& absent) -> auto& {
    if (!columns.contains(name)) columns.set(name, std::vector(rows, absent));
    return (*columns.find(name))[row];
  };
  std::vector<const CohortModel*> all;
  for (const TrackPtr& track : tracks) {
    for (std::size_t i = 0; i < cohorts.size(); ++i) {
      const CohortModel& one = track->models[i];
      const auto text = [&](const char* name, std::string value) {
        cell(texts, name, all.size(), std::string()) = std::move(value);
      };
      const auto number = [&](const std::string& name, double value) {
        cell(numbers, name, all.size(), double{NAN}) = value;
      };
      text("sites", track->label());
      text("site_types", site_types_of(*track));
      text("sample", cohorts[i].sample);
      text("reference_strand", experiment.groups[cohorts[i].group].name);
      text("transitions", name_of(one.model.transitions));
      text("fitted_to", one.fitted_to);
      number("pooled", one.pooled ? 1 : 0);
      number("reads", static_cast<double>(one.reads));
      number("iterations", static_cast<double>(one.log_likelihoods.size()));
      number("log_likelihood", one.log_likelihoods.empty() ? NAN : one.log_likelihoods.back());
      for_each_chance(one.model, track->types(), number);
      all.push_back(&one);
    }
  }

  Table table{.index = positions_as_names(std::ssize(all))};
  for (auto& [name, values] : texts) table.columns.set(name, text_list(std::move(values)));
  for (const auto& [name, values] : numbers) {
    const DType dtype = name == "pooled"                          ? DType::Bool
                        : name == "reads" || name == "iterations" ? DType::Int64
                                                                  : DType::Float64;
    table.columns.set(name, in_memory(cast(Values::of(DType::Float64, values), dtype)));
  }
  experiment.dataset.uns.set("hmm_models", std::move(table));

  const auto width =
      static_cast<Index>(std::max(std::ranges::max(*numbers.find("iterations")), 1.0));
  std::vector<double> curves(rows * width, NAN);
  for (Index row = 0; row < std::ssize(all); ++row)
    std::ranges::copy(all[row]->log_likelihoods, curves.begin() + row * width);
  experiment.dataset.uns.set("hmm_log_likelihoods", in_memory(Values::of(DType::Float64, curves),
                                                              {std::ssize(all), width}));
}

std::vector<CohortModel> load_models(const Dataset& source, const Track& track,
                                     const Experiment& experiment,
                                     const std::vector<Cohort>& cohorts, Task& task) {
  constexpr Index kReadsChecked = 200;
  const ModelTable table(source, track);
  std::vector<CohortModel> models;
  std::vector<std::string> unmatched;
  std::vector<std::string> one_state;

  for (const Cohort& cohort : cohorts) {
    const std::string& strand = experiment.groups[cohort.group].name;
    CohortModel& stored = models.emplace_back(table.model_for(cohort.sample, strand));
    if (table.has(cohort.sample, strand)) continue;
    const auto reads = track.reads(numeric::spread(cohort.rows, kReadsChecked).chosen);
    if (numeric::contradicts(reads, stored.model, task)) stored = {stored.model, "nothing"};
    (stored.has_states() ? unmatched : one_state).push_back(name_of(cohort, experiment));
  }
  Summary& summary = task.summary();
  report_one_state(one_state, track, experiment, summary);
  if (!unmatched.empty()) {
    summary.info(Code::TooLittleData, track.label() + " model",
                 "the mean of the stored ones for " + list_names(unmatched));
  }
  return models;
}

}  // namespace adata::smf
