#pragma once

#include "smf/hmm/feature_sets.hpp"
#include "smf/hmm/intervals.hpp"
#include "smf/hmm/track.hpp"

namespace adata::smf {

struct DecodeOptions {
  bool viterbi = false;
  /// The posterior that a feature's state must reach. At least a half.
  float threshold = 0.5;
};

/// What decoding found in every read.
struct Annotation {
  FeatureSets sets;
  TrackPtr access;
  /// Null unless CpG has a model of its own.
  TrackPtr methylation;
  IntervalStore features;
  /// Where `access` is in the accessible state.
  IntervalStore accessible;

  const TrackPtr& track_of(FeatureGroup group) const {
    return group == FeatureGroup::CpG ? methylation : access;
  }
  std::vector<TrackPtr> tracks() const {
    return methylation ? std::vector{access, methylation} : std::vector{access};
  }
};

using AnnotationPtr = std::shared_ptr<const Annotation>;

/// Decodes `rows` rows on all threads, and fills the two stores.
void annotate(Annotation& annotation, Index rows, const DecodeOptions& options, Task& task);

}  // namespace adata::smf
