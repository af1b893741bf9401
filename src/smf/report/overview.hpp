#pragma once

#include "core/json.hpp"
#include "smf/report/page.hpp"

// The figures that need only obs.
namespace adata::smf::figures {

/// The reads at first, and those left after each filter in turn.
Json describe_funnel(const Page& page);

/// Of the measures that QC judges, for the reads used and for the others.
Json describe_histograms(const Page& page);

/// Counts and medians for each sample, in the order of their names.
Json describe_samples(const Page& page);

/// The mean depth along a group's window, of all reads and of those used.
Json describe_coverage(const Page& page, std::size_t group);

}  // namespace adata::smf::figures
