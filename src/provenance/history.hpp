#pragma once

#include "adata/dataset.hpp"
#include "core/json.hpp"

// Reading a file's provenance.
namespace adata {

/// uns["smftools"], or else smftools' own uns["smftools_json"]; null if there is neither.
Json provenance_of(const Dataset& dataset);

/// The steps, oldest first.
std::vector<Json> history_in(const Json& provenance);

/// A setting as text: its latest value in the history, or else the scalar of that name in uns.
std::optional<std::string> recorded_setting(const Dataset& dataset, const Json& provenance,
                                            const std::string& name);

/// A string as it is, and anything else as JSON.
std::string plain_text(const Json& value);

/// The history of a concatenation: the first input's, if all of them have one of the same modality.
class SharedHistory {
 public:
  /// Removes a Dataset's provenance, which no merge of uns could keep sound.
  void take_from(Dataset& input);
  void give_to(Dataset& result, Summary& summary) const;

 private:
  std::optional<Mapping> first_;
  std::optional<std::string> modality_;
  bool any_ = false;
  bool agree_ = true;
};

}  // namespace adata
