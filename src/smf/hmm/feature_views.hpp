#pragma once

#include "smf/hmm/annotate.hpp"

// An annotation as elements of a Dataset. None holds values: all read the intervals when asked.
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

  bool includes(const ReadInterval& feature, const FeatureSets& sets) const {
    return feature.merged == merged &&
           (size_class ? feature.size_class == *size_class
                       : sets.classes()[feature.size_class].group == group);
  }
};

std::vector<FeatureLayer> feature_layers(const Annotation& annotation);

/// For layers.hmm_state_calls.
ArrayPtr state_calls(const AnnotationPtr& annotation, const Experiment& experiment);

/// Every layer that can be asked for: masks, lengths and posteriors.
Mapping optional_layers(const AnnotationPtr& annotation, const Experiment& experiment);

/// For uns.hmm_features.
Table feature_table(const AnnotationPtr& annotation, const Experiment& experiment);

}  // namespace adata::smf
