#pragma once

#include "smf/hmm/mark.hpp"
#include "smf/stream/survey.hpp"

namespace adata::smf {

/// Models that were fitted before.
struct GivenModels {
  Path file;
  /// That of an hmm stage has only the models.
  layout::CalledHeader content;
  bool is_from_stage = false;
  /// Whether they are known to be of these very reads, which then cannot contradict them.
  bool is_trusted = false;
};

/// From an hmm stage, or from a BAM file that `call` wrote.
GivenModels read_given_models(const Path& file, Task& task);

/// The model of each sample of one file.
class SampleModels {
 public:
  /// Fits them to the picked reads, unless they are given.
  SampleModels(const Source& source, const Survey& surveyed,
               const std::optional<GivenModels>& given, Task& task);

  /// How many bases of each origin the survey should pick.
  static Index bases_needed(const std::optional<GivenModels>& given);

  const std::vector<SiteType>& types() const { return types_; }
  bool with_gcg() const { return with_gcg_; }
  const SitePicker& sites() const { return sites_; }
  const Decoder& decoder() const { return *decoder_; }
  /// It has no states if the sample's calls show only one.
  const CohortModel& of_origin(std::size_t origin) const { return models_.at(samples_[origin]); }
  std::vector<ModelRecord> records() const;

 private:
  std::vector<SiteType> types_;
  bool with_gcg_;
  SitePicker sites_;
  DecoderPtr decoder_;
  /// For each origin.
  std::vector<std::string> samples_;
  std::map<std::string, CohortModel> models_;
};

}  // namespace adata::smf
