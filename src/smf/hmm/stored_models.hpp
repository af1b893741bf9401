#pragma once

#include <map>

#include "smf/hmm/models.hpp"

namespace adata::smf {

/// Finds the stored model for a cohort, and restores each only once.
class StoredModels {
 public:
  /// Throws unless some of the records are of these site types.
  StoredModels(std::vector<ModelRecord> records, const std::vector<SiteType>& types,
               const HmmOptions& options);
  StoredModels(const StoredModels&) = delete;
  StoredModels& operator=(const StoredModels&) = delete;

  const DecoderPtr& decoder() const { return decoder_; }
  bool has_own(const CohortName& name) const;
  /// The model of the same sample and reference strand, or the sample's model of lengths; or else
  /// the mean of that strand's models, or of all, weighted by their reads.
  CohortModel find(const CohortName& name);
  /// The same, but one without states if some of the cohort's reads contradict it.
  CohortModel find_for(const CohortName& name, std::span<const CalledRead> reads, Task& task);

 private:
  using Records = std::vector<const ModelRecord*>;

  CohortModel restored(const ModelRecord& record);

  std::vector<ModelRecord> records_;
  DecoderPtr simple_;
  DecoderPtr decoder_;
  std::map<CohortName, const ModelRecord*> exact_;
  /// Only models of lengths, which hold for all of a sample's regions and strands.
  std::map<std::string, const ModelRecord*> of_sample_;
  std::map<std::string, Records> of_strand_;
  Records all_;
  std::map<const Records*, ModelRecord> means_;
  std::map<const void*, ModelPtr> restored_;
};

}  // namespace adata::smf
