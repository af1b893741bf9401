#pragma once

#include "smf/hmm/mark.hpp"

namespace adata::smf {

struct SizeClass : LengthClass {
  FeatureGroup group;
};

/// What decoding found in every read.
struct Annotation {
  Annotation(MarkPtr of_access, MarkPtr of_methylation, const HmmOptions& options);

  MarkPtr access;
  /// Null unless CpG has a model of its own.
  MarkPtr methylation;
  /// A feature gets the first that fits.
  std::vector<SizeClass> classes;
  /// For each group that is merged, the longest gap that merging bridges.
  std::map<FeatureGroup, Index> merge_gaps;
  FeatureStore features;
  /// Where `access` is in the accessible state.
  FeatureStore accessible;
  /// For each row, as `access` has it.
  std::vector<float> activities;

  const Preprocessed& experiment() const { return access->experiment(); }
  const MarkPtr& mark_of(FeatureGroup group) const {
    return group == FeatureGroup::CpG ? methylation : access;
  }
  std::vector<MarkPtr> marks() const {
    return methylation ? std::vector{access, methylation} : std::vector{access};
  }
};

using AnnotationPtr = std::shared_ptr<const Annotation>;

/// Decodes every row on all threads, and fills the two stores.
void annotate(Annotation& annotation, Task& task);

}  // namespace adata::smf
