#include <algorithm>
#include <map>

#include "core/text.hpp"
#include "numeric/spread.hpp"
#include "smf/hmm/models.hpp"

namespace adata::smf {
namespace {

TransitionModel kind_of(const std::vector<ModelRecord>& records, const HmmOptions& options) {
  const TransitionModel kind = records.front().decoder;
  if (std::ranges::count(records, kind, &ModelRecord::decoder) != std::ssize(records))
    throw damaged("has models with different transitions");
  if (options.transitions.given.value_or(kind) != kind)
    throw Error(Code::Mismatch, "holds " + name_of(kind) + " models", "Leave out [[transitions]]");
  return kind;
}

CohortModel restored(const Decoder& decoder, const Named<double>& parameters,
                     const ModelOrigin& origin) {
  const ModelPtr model = decoder.restore(parameters);
  return {origin, model};
}

CohortModel mean_of(const std::vector<CohortModel>& members, const Decoder& decoder) {
  Named<double> sums;
  double total = 0;
  Index reads = 0;
  for (const CohortModel& one : members) {
    const auto weight = static_cast<double>(std::max<Index>(one.reads, 1));
    for (const auto& [name, value] : one.model->parameters())
      sums.set(name, (sums.contains(name) ? *sums.find(name) : 0) + weight * value);
    total += weight;
    reads = one.pooled ? std::max(reads, one.reads) : reads + one.reads;
  }
  for (auto& sum : sums) sum.value /= total;
  return restored(decoder, sums, {FittedTo::Stored, true, reads});
}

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

MarkModels reuse_models(const std::vector<ModelRecord>& stored, const MarkCalls& calls,
                        const HmmOptions& options, Task& task) {
  constexpr Index kReadsChecked = 200;
  const std::string types = names_of(calls.types());
  std::vector<ModelRecord> records = stored;
  std::erase_if(records, [&](const ModelRecord& one) { return one.site_types != types; });
  if (records.empty())
    throw Error(Code::Missing, "has no model of the sites " + types,
                "Fit models instead, or choose other sites with [[hmm_sites]]");
  const DecoderPtr decoder = make_decoder(kind_of(records, options), calls.types(), options);

  std::map<CohortName, CohortModel> exact;
  std::map<std::string, std::vector<CohortModel>> of_strand;
  std::vector<CohortModel> all;
  for (const ModelRecord& one : records) {
    // Such a record holds the starting values, which say nothing of any reads.
    if (!one.origin.has_states()) continue;
    all.push_back(restored(*decoder, one.parameters,
                           {FittedTo::Stored, one.origin.pooled, one.origin.reads}));
    exact[one.cohort] = of_strand[one.cohort.reference_strand].emplace_back(all.back());
  }

  std::vector<CohortModel> models;
  std::vector<std::string> unmatched;
  std::vector<std::string> one_state;
  for (const Cohort& cohort : calls.experiment().cohorts) {
    if (exact.contains(cohort.name)) {
      models.push_back(exact.at(cohort.name));
      continue;
    }
    const std::vector<CohortModel>& similar = of_strand[cohort.name.reference_strand];
    CohortModel& mean =
        models.emplace_back(all.empty() ? restored(*decoder, records.front().parameters, {})
                                        : mean_of(similar.empty() ? all : similar, *decoder));
    const auto reads = calls.reads(numeric::spread(cohort.rows, kReadsChecked).chosen);
    if (decoder->contradicts(reads, *mean.model, task)) mean = {{}, mean.model};
    (mean.has_states() ? unmatched : one_state).push_back(cohort.name.text());
  }
  note_one_state(one_state, calls, task.summary());
  if (!unmatched.empty()) {
    task.summary().info(Code::TooLittleData, calls.label() + " model",
                        "the mean of the stored ones for " + list_names(unmatched));
  }
  return {decoder, std::move(models)};
}

}  // namespace adata::smf
