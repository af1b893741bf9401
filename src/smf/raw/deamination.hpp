#pragma once

#include <vector>

#include "adata/shape.hpp"

namespace adata::smf {

/// A reference C read as T, which speaks for the top strand, or a G read as A, for the bottom.
struct StrandVote {
  Index position;
  bool top;

  auto operator<=>(const StrandVote&) const = default;
};

struct StrandEvidence {
  Index top = 0;
  Index bottom = 0;
  /// The share of votes that agree with their side's majority, under the best cut in two.
  double purity = 1;
  /// The middle of the best cut between opposite majorities, or -1. One stray vote at an end makes
  /// such a cut, so alone it proves nothing.
  Index switch_position = -1;
};

/// The votes must be in order of position.
StrandEvidence weigh_votes(const std::vector<StrandVote>& votes);

}  // namespace adata::smf
