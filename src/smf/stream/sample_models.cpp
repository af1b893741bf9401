#include "smf/stream/sample_models.hpp"

#include <algorithm>
#include <deque>

#include "adata/convert.hpp"
#include "core/text.hpp"
#include "runtime/input_watch.hpp"
#include "smf/hmm/stored_models.hpp"
#include "smf/layout/hmm.hpp"
#include "smf/model/in_parallel.hpp"

namespace adata::smf {
namespace {

using Models = std::map<std::string, CohortModel>;

/// The picked reads' calls at a model's sites, by sample.
class PickedCalls {
 public:
  PickedCalls(const Survey& surveyed, const std::vector<std::string>& samples,
              const SitePicker& sites, Index most_reads)
      : most_reads_(most_reads) {
    for (const PickedMolecule& one : surveyed.picked) {
      const CalledRead read = calls_.emplace_back(sites(one.molecule)).read();
      if (read.called().empty()) continue;
      const auto strand = 3 * static_cast<std::size_t>(one.contig + 1) +
                          static_cast<std::size_t>(one.molecule.facts.strand);
      reads_.emplace_back(&samples[one.origin],
                          PlacedRead{read, strand, one.contig < 0 ? Range() : one.span});
    }
  }

  bool empty() const { return reads_.empty(); }

  std::vector<PlacedRead> of(const std::set<std::string>& samples, Index most_bases) const {
    std::vector<PlacedRead> chosen;
    for (const auto& [sample, read] : reads_) {
      if (most_bases <= 0 || std::ssize(chosen) == most_reads_) break;
      if (!samples.contains(*sample)) continue;
      chosen.push_back(read);
      most_bases -= read.calls.span().size();
    }
    return chosen;
  }

  std::vector<CalledRead> telling_of(const std::set<std::string>& samples) const {
    std::vector<CalledRead> reads;
    for (const PlacedRead& read : of(samples, kTellingBases)) reads.push_back(read.calls);
    return reads;
  }

 private:
  Index most_reads_;
  std::deque<OwnCalls> calls_;
  std::vector<std::pair<const std::string*, PlacedRead>> reads_;
};

/// As in the hmm stage: each sample is tested for two states, and those that pass share one model,
/// from which the larger ones then depart.
class SampleFitter {
 public:
  SampleFitter(const PickedCalls& picked, const std::vector<SiteType>& types,
               const HmmOptions& options, Task& task)
      : decoder(std::make_shared<LengthDecoder>(types, options)),
        picked_(picked),
        simple_(TransitionModel::Distance, types, options),
        options_(options),
        task_(task) {}

  /// `reads` counts each sample's records.
  Models fit(const std::map<std::string, Index>& reads) {
    Models models;
    for (const auto& entry : reads) models[entry.first] = {{}, simple_.starting_model({})};
    const auto is_large = [&](const std::string& sample) {
      return reads.at(sample) >= *options_.min_fit_reads;
    };
    const std::optional<FittedModel> start = find_two_states(reads, is_large);
    if (!start) return models;

    LengthTrainer trainer(decoder, TwoStateDecoder::hmm_of(*start->model), options_);
    const std::vector<PlacedRead> all = picked_.of(with_states_, kTrainingBases);
    const CohortModel pool{{FittedTo::AllReads, with_states_.size() > 1, std::ssize(all)},
                           trainer.fit_pool(all, task_).model};
    const std::vector<std::string> samples(with_states_.begin(), with_states_.end());
    in_parallel(samples.size(), task_, [&](std::size_t i) {
      CohortModel& model = models.at(samples[i]) = pool;
      const std::vector<PlacedRead> own = picked_.of({samples[i]}, kTrainingBases);
      if (samples.size() > 1 && is_large(samples[i]) && !own.empty())
        model = {{FittedTo::Sample, false, std::ssize(own)}, trainer.fit_sample(own, task_).model};
    });
    return models;
  }

  const std::shared_ptr<const LengthDecoder> decoder;

 private:
  std::optional<FittedModel> fit_simply(const std::vector<CalledRead>& reads) const {
    if (reads.empty()) return std::nullopt;
    return simple_.fit(reads, *simple_.starting_model(reads), task_);
  }

  /// Fills `with_states_`, and returns a two-state model of those samples.
  std::optional<FittedModel> find_two_states(
      const std::map<std::string, Index>& reads,
      const std::function<bool(const std::string&)>& is_large) {
    std::optional<FittedModel> any;
    std::set<std::string> doubtful;
    for (const auto& entry : reads) {
      const std::vector<CalledRead> own = picked_.telling_of({entry.first});
      if (std::optional<FittedModel> fitted =
              is_large(entry.first) ? fit_simply(own) : std::nullopt) {
        with_states_.insert(entry.first);
        if (!any) any = std::move(fitted);
      } else if (!is_large(entry.first) || !are_telling(own)) {
        doubtful.insert(entry.first);
      }
    }
    if (!any) any = fit_simply(picked_.telling_of(doubtful));
    for (const std::string& sample : doubtful) {
      if (any && !TwoStateDecoder::contradicts(picked_.telling_of({sample}), *any->model, task_))
        with_states_.insert(sample);
    }
    return with_states_.empty() ? std::nullopt : any;
  }

  const PickedCalls& picked_;
  TwoStateDecoder simple_;
  const HmmOptions& options_;
  Task& task_;
  std::set<std::string> with_states_;
};

Models find_given(const GivenModels& given, StoredModels& stored,
                  const std::map<std::string, Index>& reads, const PickedCalls& picked,
                  Task& task) {
  Models models;
  std::vector<std::string> unmatched;
  for (const auto& entry : reads) {
    const CohortName name{entry.first};
    const auto same = std::ranges::find(given.content.models, name, &ModelRecord::cohort);
    CohortModel& model = models[name.sample];
    if (given.is_trusted &&
        (same != given.content.models.end() || given.content.models.size() == 1)) {
      model = stored.find(name);
      if (!(same != given.content.models.end() ? *same : given.content.models.front())
               .origin.has_states())
        model.fitted_to = FittedTo::Nothing;
      continue;
    }
    model = stored.find_for(name, picked.telling_of({name.sample}), task);
    if (model.has_states() && !stored.has_own(name)) unmatched.push_back(name.sample);
  }
  if (!unmatched.empty())
    task.summary().info(Code::TooLittleData, "model",
                        "the mean of the stored ones for " + list_names(unmatched));
  return models;
}

std::vector<SiteType> types_for(const Source& source, const Survey& surveyed) {
  std::vector<SiteType> types = source.options.hmm.hmm_sites;
  // A site of two types then has the emission of the narrower.
  std::ranges::sort(types);
  return types.empty() ? surveyed.access_sites(source.modality()) : types;
}

bool reads_gcg(const Source& source, const Survey& surveyed,
               const std::optional<GivenModels>& given) {
  if (given && !given->is_from_stage) return given->content.with_gcg;
  if (!source.options.hmm.hmm_sites.empty() ||
      types_for(source, surveyed) != std::vector{SiteType::GpC})
    return false;
  const SitePicker cpg(source.options, {SiteType::CpG}, /*with_gcg=*/false);
  const std::vector<std::string> samples = surveyed.origins.samples(source.origin);
  std::map<std::string, numeric::Tally> calls;
  for (const PickedMolecule& one : surveyed.picked) {
    const OwnCalls own = cpg(one.molecule);
    own.read().for_each_call(
        [&](Index, int, numeric::Tally call) { calls[samples[one.origin]] += call; });
  }
  return !calls.empty() && std::ranges::all_of(calls, [](const auto& entry) {
    return is_unmethylated(entry.second);
  });
}

}  // namespace

GivenModels read_given_models(const Path& file, Task& task) {
  check_exists(file);
  task.inputs().add(file);
  GivenModels given{file, {}, !holds_alignments(file)};
  within({file.string(), {}}, [&] {
    if (given.is_from_stage) {
      given.content.models = layout::read_models(open({file}, task));
    } else {
      given.content =
          layout::read_called_header(AlignmentFile(file, task)).value_or(layout::CalledHeader());
    }
    if (given.content.models.empty())
      throw Error(Code::Missing, "has no models",
                  "Give [[models]] a file as `adata smf hmm` or `adata smf call` wrote it");
  });
  return given;
}

SampleModels::SampleModels(const Source& source, const Survey& surveyed,
                           const std::optional<GivenModels>& given, Task& task)
    : types_(types_for(source, surveyed)),
      with_gcg_(reads_gcg(source, surveyed, given)),
      sites_(source.options, types_, with_gcg_),
      samples_(surveyed.origins.samples(source.origin)) {
  const HmmOptions& options = source.options.hmm;
  const PickedCalls picked(surveyed, samples_, sites_, *options.max_fit_reads);
  std::map<std::string, Index> reads;
  for (std::size_t i = 0; i < samples_.size(); ++i)
    reads[samples_[i]] += surveyed.origins.counted()[i].reads;

  if (given) {
    within({given->file.string(), {}}, [&] {
      StoredModels stored(given->content.models, types_, options);
      decoder_ = stored.decoder();
      models_ = find_given(*given, stored, reads, picked, task);
    });
  } else {
    if (picked.empty())
      within({source.path.string(), {}}, [&] { throw no_calls_at(types_, "hmm_sites"); });
    SampleFitter fitter(picked, types_, options, task);
    decoder_ = fitter.decoder;
    models_ = fitter.fit(reads);
  }

  std::vector<std::string> one_state;
  for (const auto& [sample, model] : models_) {
    if (!model.has_states()) one_state.push_back(sample);
  }
  if (!one_state.empty())
    task.summary().warn(Code::NoEvidence, "model", kOneStateWarning + list_names(one_state));
  task.summary().state("modality", std::string(name_of(source.modality())));
  task.summary().state("hmm_sites", names_of(types_));
  if (with_gcg_) task.summary().state("gcg_sites", "used, since CpG is not methylated");
}

Index SampleModels::bases_needed(const std::optional<GivenModels>& given) {
  return given ? kTellingBases : kTrainingBases;
}

std::vector<ModelRecord> SampleModels::records() const {
  std::vector<ModelRecord> all;
  all.reserve(models_.size());
  for (const auto& [sample, model] : models_)
    all.push_back(
        {{}, names_of(types_), {sample}, decoder_->kind(), model, model.model->parameters()});
  return all;
}

}  // namespace adata::smf
