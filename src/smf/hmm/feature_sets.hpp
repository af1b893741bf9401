#pragma once

#include <array>
#include <limits>

#include "smf/input/settings.hpp"
#include "smf/options/size_classes.hpp"
#include "smf/sites.hpp"

namespace adata::smf {

struct SizeClass {
  static constexpr Index kUnbounded = std::numeric_limits<Index>::max();

  std::string name;
  FeatureGroup group;
  Range lengths;
};

/// How runs of one state are classified and merged.
class FeatureSets {
 public:
  /// The modality's classes, but for the groups that the settings replace.
  FeatureSets(const Settings& settings, Modality modality);

  const std::vector<SizeClass>& classes() const { return classes_; }

  /// The position among those of the first that fits.
  std::optional<std::size_t> classify(FeatureGroup group, Index length) const;

  /// The longest gap that merging bridges; nothing if the group is not merged.
  std::optional<Index> merge_gap(FeatureGroup group) const {
    return merge_gaps_.at(static_cast<std::size_t>(group));
  }

 private:
  std::vector<SizeClass> classes_;
  std::array<std::optional<Index>, 3> merge_gaps_;
};

/// The words and numbers of a nested list, in JSON or Python style or bare.
std::vector<std::string> flattened_items(std::string text);

}  // namespace adata::smf
