#include <algorithm>
#include <map>
#include <set>

#include "core/text.hpp"
#include "smf/decoder/length_decoder.hpp"
#include "smf/hmm/models.hpp"

namespace adata::smf {
namespace {

using Records = std::vector<const ModelRecord*>;

/// A model of lengths counts once, however many cohorts share it.
ModelRecord mean_of(Records members) {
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

/// Finds the stored model for a cohort, and restores each only once.
class StoredModels {
 public:
  StoredModels(const std::vector<ModelRecord>& records, const Decoder& decoder)
      : decoder_(decoder) {
    for (const ModelRecord& one : records) {
      // Such a record holds the starting values, which say nothing of any reads.
      if (!one.origin.has_states()) continue;
      exact_[one.cohort] = &one;
      if (one.parameters.learned) of_sample_[one.cohort.sample] = &one;
      of_strand_[one.cohort.reference_strand].push_back(&one);
      all_.push_back(&one);
      restored(one);
    }
  }

  bool empty() const { return all_.empty(); }
  bool has_own(const CohortName& name) const {
    return exact_.contains(name) || of_sample_.contains(name.sample);
  }

  CohortModel find(const CohortName& name) {
    if (has_own(name))
      return restored(*(exact_.contains(name) ? exact_.at(name) : of_sample_.at(name.sample)));
    const bool by_strand = of_sample_.empty() && of_strand_.contains(name.reference_strand);
    const Records& members = by_strand ? of_strand_.at(name.reference_strand) : all_;
    if (!means_.contains(&members)) means_[&members] = mean_of(members);
    return restored(means_[&members]);
  }

 private:
  CohortModel restored(const ModelRecord& record) {
    const void* const learned = record.parameters.learned.get();
    ModelPtr& model = restored_[learned != nullptr ? learned : &record];
    if (!model) model = decoder_.restore(record.parameters);
    return {{FittedTo::Stored, record.origin.pooled, record.origin.reads}, model};
  }

  const Decoder& decoder_;
  std::map<CohortName, const ModelRecord*> exact_;
  /// Only models of lengths, which hold for all of a sample's regions and strands.
  std::map<std::string, const ModelRecord*> of_sample_;
  std::map<std::string, Records> of_strand_;
  Records all_;
  std::map<const Records*, ModelRecord> means_;
  std::map<const void*, ModelPtr> restored_;
};

}  // namespace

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
  constexpr Index kBasesChecked = 100'000;
  const TransitionModel kind = stored_kind(stored, calls.types(), std::nullopt);
  std::erase_if(stored,
                [&](const ModelRecord& one) { return one.site_types != names_of(calls.types()); });
  const auto simple =
      std::make_shared<TwoStateDecoder>(two_state_kind(kind), calls.types(), options);
  MarkModels reused{simple};
  if (kind == TransitionModel::Lengths)
    reused.decoder = std::make_shared<LengthDecoder>(calls.types(), options);

  const ReadPicker picker(calls, kReadsChecked, task);
  StoredModels known(stored, *reused.decoder);
  std::vector<std::string> unmatched;
  std::vector<std::string> one_state;
  for (const Cohort& cohort : calls.experiment().cohorts) {
    CohortModel& model = reused.models.emplace_back(
        known.empty() ? CohortModel{{}, simple->restore(stored.front().parameters)}
                      : known.find(cohort.name));
    const ModelPtr plain = simple->restore(model.model->parameters());
    const ReadSample sample = picker.with_whole_reads(calls.with_calls(cohort.rows), kBasesChecked);
    // Names such as barcode01 recur from run to run, so enough calls can overrule even its own
    // model.
    const bool may_differ = !known.has_own(cohort.name) || are_telling(sample.reads);
    if (may_differ && TwoStateDecoder::contradicts(sample.reads, *plain, task)) model = {{}, plain};
    if (!model.has_states()) one_state.push_back(cohort.name.text());
    if (model.has_states() && !known.has_own(cohort.name)) unmatched.push_back(cohort.name.text());
  }
  note_one_state(one_state, calls, task.summary());
  if (!unmatched.empty()) {
    task.summary().info(Code::TooLittleData, calls.label() + " model",
                        "the mean of the stored ones for " + list_names(unmatched));
  }
  return reused;
}

}  // namespace adata::smf
