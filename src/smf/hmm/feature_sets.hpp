#pragma once

#include "smf/model/sites.hpp"

namespace adata::smf {

struct SizeClass : LengthClass {
  FeatureGroup group;
};

/// How runs of one state are classified and merged.
class FeatureSets {
 public:
  /// The modality's classes, but for the groups that the options replace.
  FeatureSets(const HmmOptions& options, Modality modality);

  const std::vector<SizeClass>& classes() const { return classes_; }

  /// The position among those of the first that fits.
  std::optional<std::size_t> classify(FeatureGroup group, Index length) const;

  /// The longest gap that merging bridges; nothing if the group is not merged.
  std::optional<Index> merge_gap(FeatureGroup group) const {
    return merge_gaps_.contains(group) ? std::optional(merge_gaps_.at(group)) : std::nullopt;
  }

 private:
  std::vector<SizeClass> classes_;
  std::map<FeatureGroup, Index> merge_gaps_;
};

}  // namespace adata::smf
