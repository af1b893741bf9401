#include "smf/spatial/repeat_length.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "numeric/quantile.hpp"
#include "numeric/spacing/regular_spacing.hpp"
#include "numeric/spread.hpp"
#include "smf/model/calls.hpp"
#include "smf/model/in_parallel.hpp"

namespace adata::smf {
namespace {

using numeric::SpacingEvidence;

std::vector<SpacingEvidence> spacing_of_cohorts(const Preprocessed& experiment, SiteType type,
                                                const std::vector<numeric::Period>& periods,
                                                Task& task) {
  constexpr Index kMostReads = 2000;
  const std::vector<Cohort>& cohorts = experiment.cohorts;
  const std::vector<SiteCalls> groups = calls_at(experiment, flag_of(type), task);
  const numeric::PeriodSearch search(kRepeatLengths);

  std::vector<SpacingEvidence> evidence(cohorts.size());
  in_parallel(cohorts.size(), task, [&](std::size_t i) {
    std::vector<Index> reads;
    std::vector<numeric::Period> own;
    for (const Index row : numeric::spread(cohorts[i].rows, kMostReads).chosen) {
      reads.push_back(experiment.reads[row].number);
      own.push_back(periods[row]);
    }
    const SiteCalls& group = groups[cohorts[i].group];
    evidence[i] = {group.calls, reads, group.offsets, search, own};
  });
  return evidence;
}

std::vector<double> known_lengths(const std::vector<float>& lengths,
                                  const std::vector<Index>& rows) {
  std::vector<double> known;
  for (const Index row : rows) {
    if (!std::isnan(lengths[row])) known.push_back(lengths[row]);
  }
  return known;
}

/// Whether the reads that have a length agree with the best periods of all. A wide open promoter
/// lends power to long periods, so that just the reads with a long one pass.
bool speak_for_all(const std::vector<float>& lengths, const std::vector<numeric::Period>& periods,
                   const std::vector<Index>& rows) {
  constexpr double kMostDeparture = 0.15;
  std::vector<double> all;
  for (const Index row : rows) {
    if (periods[row].length > 0) all.push_back(static_cast<double>(periods[row].length));
  }
  const double ratio =
      numeric::quantile(known_lengths(lengths, rows), 0.5) / numeric::quantile(all, 0.5);
  return std::abs(ratio - 1) <= kMostDeparture;
}

}  // namespace

std::vector<float> repeat_lengths(const Preprocessed& experiment, SiteType type,
                                  const std::vector<numeric::Period>& periods, Task& task) {
  constexpr double kMostChance = 0.05;
  const std::vector<Cohort>& cohorts = experiment.cohorts;
  const std::vector<SpacingEvidence> evidence = spacing_of_cohorts(experiment, type, periods, task);
  std::map<std::string, SpacingEvidence> samples;
  SpacingEvidence all;
  for (std::size_t i = 0; i < cohorts.size(); ++i) {
    samples[cohorts[i].name.sample].add(evidence[i]);
    all.add(evidence[i]);
  }
  std::map<std::string, numeric::SpacingVerdict> verdicts;
  for (const auto& [name, pool] : samples) verdicts[name] = pool.verdict();
  const numeric::SpacingVerdict overall = all.verdict();

  std::vector<float> lengths(periods.size(), NAN);
  for (std::size_t i = 0; i < cohorts.size(); ++i) {
    // A cohort that is too small to show it may lean on others, unless it is plainly unlike them.
    const auto agrees_with = [&](const numeric::SpacingVerdict& pool) {
      return pool.is_periodic && !evidence[i].falls_short_of(pool);
    };
    if (!evidence[i].verdict().is_periodic && !agrees_with(verdicts[cohorts[i].name.sample]) &&
        !agrees_with(overall))
      continue;
    for (const Index row : cohorts[i].rows) {
      if (periods[row].chance < kMostChance) lengths[row] = static_cast<float>(periods[row].length);
    }
    if (speak_for_all(lengths, periods, cohorts[i].rows)) continue;
    for (const Index row : cohorts[i].rows) lengths[row] = NAN;
  }
  return lengths;
}

std::pair<Index, double> median_length(const std::vector<float>& lengths,
                                       const std::vector<Index>& rows) {
  const std::vector<double> known = known_lengths(lengths, rows);
  const bool enough = 10 * known.size() >= rows.size() && (known.size() > 1 || rows.size() == 1);
  return {std::ssize(known), enough ? numeric::quantile(known, 0.5) : NAN};
}

}  // namespace adata::smf
