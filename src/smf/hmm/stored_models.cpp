#include "smf/hmm/stored_models.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "core/text.hpp"
#include "smf/model/group_notes.hpp"

namespace adata::smf {
namespace {

/// A model of lengths counts once, however many cohorts share it.
ModelRecord mean_of(std::vector<const ModelRecord*> members) {
  std::set<const numeric::LengthModel*> seen;
  std::erase_if(members, [&](const ModelRecord* one) {
    return one->parameters.learned && !seen.insert(one->parameters.learned.get()).second;
  });
  const auto weight_of = [](const ModelRecord* one) {
    return static_cast<double>(std::max<Index>(one->origin.reads, 1));
  };
  double total = 0;
  for (const ModelRecord* one : members) total += weight_of(one);
  ModelRecord mean{.origin = {FittedTo::Stored, true}};
  Named<double>& sums = mean.parameters.numbers;
  std::vector<std::pair<const numeric::LengthModel*, double>> learned;
  for (const ModelRecord* one : members) {
    const double weight = weight_of(one) / total;
    for (const auto& [name, value] : one->parameters.numbers)
      sums.set(name, (sums.contains(name) ? *sums.find(name) : 0) + weight * value);
    if (one->parameters.learned) learned.emplace_back(one->parameters.learned.get(), weight);
    Index& reads = mean.origin.reads;
    reads = one->origin.pooled ? std::max(reads, one->origin.reads) : reads + one->origin.reads;
  }
  if (!learned.empty())
    mean.parameters.learned =
        std::make_shared<const numeric::LengthModel>(numeric::mean_of(learned));
  return mean;
}

}  // namespace

StoredModels::StoredModels(std::vector<ModelRecord> records, const std::vector<SiteType>& types,
                           const HmmOptions& options)
    : records_(std::move(records)) {
  const TransitionModel kind = stored_kind(records_, types, std::nullopt);
  std::erase_if(records_,
                [&](const ModelRecord& one) { return one.site_types != names_of(types); });
  decoder_ = simple_ = std::make_shared<TwoStateDecoder>(two_state_kind(kind), types, options);
  if (kind == TransitionModel::Lengths) decoder_ = std::make_shared<LengthDecoder>(types, options);
  for (const ModelRecord& one : records_) {
    // Such a record holds the starting values, which say nothing of any reads.
    if (!one.origin.has_states()) continue;
    exact_[one.cohort] = &one;
    if (one.parameters.learned) of_sample_[one.cohort.sample] = &one;
    of_strand_[one.cohort.reference_strand].push_back(&one);
    all_.push_back(&one);
    restored(one);
  }
}

bool StoredModels::has_own(const CohortName& name) const {
  return exact_.contains(name) || of_sample_.contains(name.sample);
}

CohortModel StoredModels::find(const CohortName& name) {
  if (all_.empty()) return {{}, simple_->restore(records_.front().parameters)};
  if (has_own(name))
    return restored(*(exact_.contains(name) ? exact_.at(name) : of_sample_.at(name.sample)));
  const bool by_strand = of_sample_.empty() && of_strand_.contains(name.reference_strand);
  const Records& members = by_strand ? of_strand_.at(name.reference_strand) : all_;
  if (!means_.contains(&members)) means_[&members] = mean_of(members);
  return restored(means_[&members]);
}

CohortModel StoredModels::find_for(const CohortName& name, std::span<const CalledRead> reads,
                                   Task& task) {
  CohortModel model = find(name);
  const ModelPtr plain = simple_->restore(model.model->parameters());
  // Names such as barcode01 recur from run to run, so enough calls can overrule even its own model.
  const bool may_differ = !has_own(name) || are_telling(reads);
  if (may_differ && TwoStateDecoder::contradicts(reads, *plain, task)) return {{}, plain};
  return model;
}

CohortModel StoredModels::restored(const ModelRecord& record) {
  const void* const learned = record.parameters.learned.get();
  ModelPtr& model = restored_[learned != nullptr ? learned : &record];
  if (!model) model = decoder_->restore(record.parameters);
  return {{FittedTo::Stored, record.origin.pooled, record.origin.reads}, model};
}

std::vector<ModelRecord> records_of(const std::vector<MarkPtr>& marks) {
  std::vector<ModelRecord> records;
  for (const MarkPtr& mark : marks) {
    for (std::size_t i = 0; i < mark->models.size(); ++i) {
      const ModelOrigin& origin = mark->models[i];
      records.push_back({mark->label(), names_of(mark->types()), mark->experiment().cohorts[i].name,
                         mark->decoder->kind(), origin, mark->models[i].model->parameters()});
    }
  }
  return records;
}

TransitionModel stored_kind(const std::vector<ModelRecord>& stored,
                            const std::vector<SiteType>& types,
                            std::optional<TransitionModel> given) {
  std::set<TransitionModel> kinds;
  for (const ModelRecord& one : stored) {
    if (one.site_types == names_of(types)) kinds.insert(one.decoder);
  }
  if (kinds.empty())
    throw Error(Code::Missing, "has no model of the sites " + names_of(types),
                "Fit models instead, or choose other sites with [[hmm_sites]]");
  if (kinds.size() > 1) throw damaged("has models with different transitions");
  const TransitionModel kind = *kinds.begin();
  if (given.value_or(kind) != kind)
    throw Error(Code::Mismatch, "holds " + name_of(kind) + " models", "Leave out [[transitions]]");
  return kind;
}

MarkModels reuse_models(std::vector<ModelRecord> stored, const MarkCalls& calls,
                        const HmmOptions& options, Task& task) {
  constexpr Index kReadsChecked = 200;
  StoredModels known(std::move(stored), calls.types(), options);
  MarkModels reused{known.decoder()};
  const ReadPicker picker(calls, kReadsChecked, task);
  std::vector<std::string> unmatched;
  std::vector<std::string> one_state;
  for (const Cohort& cohort : calls.experiment().cohorts) {
    const ReadSample sample = picker.with_whole_reads(calls.with_calls(cohort.rows), kTellingBases);
    const CohortModel& model =
        reused.models.emplace_back(known.find_for(cohort.name, sample.reads, task));
    if (!model.has_states()) one_state.push_back(cohort.name.text());
    if (model.has_states() && !known.has_own(cohort.name)) unmatched.push_back(cohort.name.text());
  }
  note_one_state(one_state, calls, task.summary());
  if (!unmatched.empty()) {
    task.summary().info(Code::TooLittleData, calls.label() + " model",
                        "the mean of the stored ones for " + list_groups(unmatched));
  }
  return reused;
}

}  // namespace adata::smf
