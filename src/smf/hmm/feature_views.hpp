#pragma once

#include <utility>

#include "smf/hmm/annotate.hpp"

// An annotation as matrices. None holds values: all read the features when asked.
namespace adata::smf {

/// The features of one group or one class, plain or merged.
struct FeatureLayer {
  /// "putative_nucleosome" or "all_footprint_features", with "_merged" if it is.
  std::string kind;
  /// The same after the model's label.
  std::string name;
  FeatureGroup group;
  std::optional<std::size_t> size_class;
  bool merged;

  bool includes(const Feature& feature) const {
    return feature.merged == merged && feature.group == group &&
           (!size_class || std::cmp_equal(feature.size_class, *size_class));
  }
};

std::vector<FeatureLayer> feature_layers(const Annotation& annotation);

/// For HmmResults::states.
ArrayPtr state_calls(const AnnotationPtr& annotation);

/// The masks, lengths and posteriors that the words of HmmOptions::feature_layers ask for. A word
/// that means none is a UsageError.
Mapping optional_layers(const AnnotationPtr& annotation, const std::vector<std::string>& words);

}  // namespace adata::smf
