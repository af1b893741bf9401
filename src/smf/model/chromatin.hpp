#pragma once

#include "numeric/intervals.hpp"
#include "smf/model/footprints.hpp"

namespace adata::smf {

/// One molecule as fibertools describes it. Nucleosomes and patches take turns, and a bound factor
/// does not end its patch.
struct Chromatin {
  numeric::Intervals nucleosomes;
  numeric::Intervals patches;
  numeric::Intervals footprints;
  /// For each footprint, its Confidence::score, if that is known.
  std::vector<float> scores;

  /// From the parts of a read that have a state, and the accessible runs in them. A protected run
  /// that a part's end cuts short counts as a nucleosome, which most are.
  static Chromatin of_runs(const numeric::Intervals& parts, const numeric::Intervals& accessible);

  /// Whether a protected run is a factor's.
  static bool is_footprint(Range bases, bool touches_end) {
    return !touches_end && bases.size() <= kLongestFootprint;
  }

  /// From the first base of any feature to the last.
  Range span() const;
  numeric::Intervals having(TrackFeature feature) const;

  /// With each border where `move` puts it, which must keep their order. What shrinks to nothing is
  /// dropped.
  Chromatin moved(const std::function<Index(Index)>& move) const;
  /// Counted from the other end of a read of this length.
  Chromatin reversed(Index length) const;
};

}  // namespace adata::smf
