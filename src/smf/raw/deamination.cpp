#include "smf/raw/deamination.hpp"

#include <algorithm>

namespace adata::smf {

StrandEvidence weigh_votes(const std::vector<StrandVote>& votes) {
  const Index count = std::ssize(votes);
  StrandEvidence evidence{.top = std::ranges::count(votes, true, &StrandVote::top)};
  evidence.bottom = count - evidence.top;

  Index best = 0;
  Index best_switching = 0;
  Index left_top = 0;
  for (Index cut = 1; cut < count; ++cut) {
    left_top += votes[cut - 1].top ? 1 : 0;
    const Index left_bottom = cut - left_top;
    const Index right_top = evidence.top - left_top;
    const Index right_bottom = evidence.bottom - left_bottom;
    const Index agreeing = std::max(left_top, left_bottom) + std::max(right_top, right_bottom);
    best = std::max(best, agreeing);
    if ((left_top >= left_bottom) != (right_top >= right_bottom) && agreeing > best_switching) {
      best_switching = agreeing;
      evidence.switch_position = (votes[cut - 1].position + votes[cut].position) / 2;
    }
  }
  if (count >= 2) evidence.purity = static_cast<double>(best) / static_cast<double>(count);
  return evidence;
}

}  // namespace adata::smf
