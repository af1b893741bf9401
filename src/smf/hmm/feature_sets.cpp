#include "smf/hmm/feature_sets.hpp"

#include "smf/options/size_classes.hpp"

namespace adata::smf {

FeatureSets::FeatureSets(const HmmOptions& options, Modality modality)
    : merge_gaps_(options.merge) {
  for (const FeatureSet& set : with_usual_sets(options.feature_sets, modality)) {
    for (const LengthClass& one : set.classes) classes_.push_back({one, set.group});
  }
}

std::optional<std::size_t> FeatureSets::classify(FeatureGroup group, Index length) const {
  for (std::size_t i = 0; i < classes_.size(); ++i) {
    const SizeClass& one = classes_[i];
    if (one.group == group && length >= one.least && length < one.below) return i;
  }
  return std::nullopt;
}

}  // namespace adata::smf
