#pragma once

#include "core/json.hpp"
#include "smf/report/plan.hpp"

// The figures that need only obs.
namespace adata::smf::figures {

/// The reads at first, and those left after each filter in turn.
Json describe_funnel(const Plan& plan);

/// Of the measures that QC judges, for the reads used and for the others.
Json describe_histograms(const Plan& plan);

/// Counts and medians for each sample, in the order of their names.
Json describe_samples(const Plan& plan);

/// The mean depth along a group's window, of all reads and of those used.
Json describe_coverage(const Plan& plan, std::size_t group);

}  // namespace adata::smf::figures
