#pragma once

#include "adata/task.hpp"
#include "smf/model/site_results.hpp"

namespace adata::smf {

/// Gives a state to each row with enough calls, from its own evidence and that of all rows at its
/// site. Their labels have no say, so that groups can be compared by their states.
void judge_states(SiteMolecules& molecules, Index least_calls, Task& task);

/// For each origin, the number of its group, or -1.
using OriginGroups = std::vector<Index>;

/// Fills `by_site` and `by_sample`.
void estimate_occupancy(const SiteMolecules& molecules, const OriginGroups& samples,
                        SiteResults& results, Task& task);

/// Tests each site against the next ones within `distance`, sample by sample.
std::vector<SitePair> test_pairs(const SiteMolecules& molecules, const OriginGroups& samples,
                                 Index distance, Task& task);

/// Tests group 0 against group 1 at each site.
std::vector<SiteDifference> test_differences(const SiteMolecules& molecules,
                                             const OriginGroups& groups, Task& task);

}  // namespace adata::smf
