#pragma once

#include "smf/decoder/decoder.hpp"

namespace adata::smf {

/// P(accessible) along a read, from its first call to its last.
struct Chances {
  enum class Form {
    /// At each base.
    Bases,
    /// At each site. A segment reaches from its first site to its last.
    Sites,
    /// At each site, and for the bases that are nearer to it than to another.
    AroundSites,
  };

  Form form;
  std::span<const float> values;
  /// Whether they are the 0s and 1s of one path, and no posteriors.
  bool is_path = false;
};

/// Cuts a read into the runs whose state reaches `least_posterior`, which is at least a half.
DecodedRead segments_of(const ReadToDecode& read, const Chances& chances, float least_posterior);

}  // namespace adata::smf
