#include <algorithm>
#include <atomic>
#include <cmath>

#include "model/views/alike_rows.hpp"
#include "model/views/spilled.hpp"
#include "numeric/spacing/periodicity.hpp"
#include "runtime/scratch.hpp"
#include "smf/spatial/analyses.hpp"
#include "smf/spatial/repeat_length.hpp"
#include "smf/spatial/rounding.hpp"

namespace adata::smf {
namespace {

numeric::Signal signal_at(const Experiment& experiment, Index row, std::span<const float> values,
                          SiteFlags wanted) {
  const ReadGroup& group = experiment.group_of(row);
  const SiteFlags opposite = wanted & experiment.reads[row].both_strands;
  numeric::Signal signal{std::vector<std::int32_t>(values.size()),
                         std::vector<float>(values.size())};
  std::size_t count = 0;
  // Without a branch, which the random order of sites would mispredict.
  for (std::size_t i = 0; i < values.size(); ++i) {
    signal.positions[count] = static_cast<std::int32_t>(i);
    signal.values[count] = values[i];
    const bool is_site =
        ((group.own_sites[i] & wanted) | (group.opposite_sites[i] & opposite)) != 0;
    count += static_cast<std::size_t>(is_site) & static_cast<std::size_t>(std::isfinite(values[i]));
  }
  signal.positions.resize(count);
  signal.values.resize(count);
  return signal;
}

/// Sets the matrices of `spacing`, and returns each row's strongest period.
std::vector<numeric::Period> measure_reads(const Preprocessed& experiment,
                                           const SpatialOptions& options, Spacing& spacing,
                                           Task& task) {
  const auto normalisation = options.autocorrelation_norm == AutocorrelationNorm::Sum
                                 ? numeric::Normalisation::Sum
                                 : numeric::Normalisation::Mean;
  const std::vector<std::uint8_t>& used = experiment.used;
  const Index lags = options.max_lag + 1;
  // Both are in scratch space, as they are about as large as the calls themselves.
  static_assert(sizeof(float) == sizeof(std::int32_t));
  const std::size_t row_bytes = lags * sizeof(float);
  const auto correlations = task.runtime().scratch().allocate(used.size() * row_bytes);
  const auto pairs = task.runtime().scratch().allocate(used.size() * row_bytes);
  std::vector<numeric::Period> periods(used.size());
  const numeric::PeriodSearch search(kRepeatLengths);
  std::atomic<bool> any_call = false;
  experiment.for_each_read<float>(
      *experiment.x, task, [&](Index row, std::span<const float> values) {
        const numeric::Signal signal =
            used[row] != 0 ? signal_at(experiment, row, values, flag_of(spacing.type))
                           : numeric::Signal();
        if (!signal.values.empty()) any_call = true;
        const numeric::Autocorrelation own = numeric::autocorrelation(signal, lags, normalisation);
        correlations->write(row * row_bytes, std::as_bytes(std::span(own.values)));
        pairs->write(row * row_bytes, std::as_bytes(std::span(own.pairs)));
        periods[row] = search.strongest(signal);
      });
  if (!any_call) throw no_calls_at({spacing.type}, "autocorrelation_sites");
  spacing.correlations = array_in(correlations->extent(), DType::Float32, {std::ssize(used), lags});
  spacing.pairs = array_in(pairs->extent(), DType::Int32, {std::ssize(used), lags});
  return periods;
}

/// The mean of the reads' curves, each weighted at each lag by its pairs.
LagCurve cohort_curve(const Spacing& reads, const Cohort& cohort) {
  const Index lags = reads.pairs->shape()[1];
  std::vector<double> means(lags);
  std::vector<Index> pairs(lags);
  for (const Index row : cohort.rows) {
    const Values own = reads.correlations->read_rows({row, row + 1});
    const Values counts = reads.pairs->read_rows({row, row + 1});
    for (Index lag = 0; lag < lags; ++lag) {
      const std::int32_t count = counts.as<std::int32_t>()[lag];
      means[lag] += count > 0 ? count * static_cast<double>(own.as<float>()[lag]) : 0;
      pairs[lag] += count;
    }
  }
  for (Index lag = 0; lag < lags; ++lag)
    means[lag] = pairs[lag] > 0 ? means[lag] / static_cast<double>(pairs[lag]) : NAN;
  return {std::move(means), std::move(pairs)};
}

}  // namespace

Spacing measure_spacing(const Preprocessed& experiment, SiteType type,
                        const SpatialOptions& options, Task& task) {
  Spacing spacing{type};
  const std::vector<numeric::Period> periods = measure_reads(experiment, options, spacing, task);
  spacing.repeat_lengths = repeat_lengths(experiment, type, periods, task);
  const std::string sites(name_of(type));
  std::vector<Index> periodic_rows;
  for (const Cohort& cohort : experiment.cohorts) {
    task.check_cancelled();
    spacing.curves.push_back(cohort_curve(spacing, cohort));
    const auto [count, median] = median_length(spacing.repeat_lengths, cohort.rows);
    spacing.medians.push_back({sites, cohort.name, count, median});
    if (!std::isnan(median)) std::ranges::copy(cohort.rows, std::back_inserter(periodic_rows));
  }
  // Three decimals. By chance alone, even a read with 10,000 pairs at a lag is off in the second.
  constexpr int kReadBits = 10;
  spacing.correlations = with_alike_rows(rounded_to_bits(spacing.correlations, kReadBits));
  spacing.pairs = with_alike_rows(spacing.pairs);
  if (periodic_rows.empty()) {
    task.summary().info(Code::NoEvidence, sites + "_repeat_length",
                        "none, as the reads show no regular spacing or are too short to");
  } else {
    task.summary().count(sites + "_repeat_length",
                         std::lround(median_length(spacing.repeat_lengths, periodic_rows).second));
  }
  return spacing;
}

}  // namespace adata::smf
