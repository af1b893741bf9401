#pragma once

#include "smf/model/sites.hpp"

// The classes into which features fall by their length.
namespace adata::smf {

/// By its name, or by that of smftools' layer, such as all_footprint_features.
std::optional<FeatureGroup> feature_group_named(const std::string& word);

/// The modality's usual sets for the groups that `given` leaves out, and then those.
std::vector<FeatureSet> with_usual_sets(const std::vector<FeatureSet>& given, Modality modality);

/// From a mapping in JSON or Python form. Throws a UsageError that says what is wrong.
std::vector<FeatureSet> parse_feature_sets(const std::string& text);

/// In JSON. Empty if there are none.
std::string feature_sets_as_text(const std::vector<FeatureSet>& sets);

/// Refuses a word of `feature_layers` that could name no layer, whatever the reads are.
void check_layer_words(const HmmOptions& options);

}  // namespace adata::smf
