#include "smf/spatial/spacing.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>

#include "model/views/spilled.hpp"
#include "numeric/spacing/periodicity.hpp"
#include "runtime/scratch.hpp"
#include "smf/model/calls.hpp"
#include "smf/spatial/repeat_length.hpp"

namespace adata::smf {
namespace {

/// Reads x lags in scratch space, as it is about as large as the calls themselves.
template <class T>
class LagMatrix {
 public:
  LagMatrix(DType dtype, Index rows, Index lags, Task& task)
      : dtype_(dtype),
        shape_{rows, lags},
        space_(task.runtime().scratch().allocate(rows * lags * sizeof(T))) {}

  void set(Index row, std::span<const T> values) const {
    space_->write(row * values.size_bytes(), std::as_bytes(values));
  }

  ArrayPtr array() const { return array_in(space_->extent(), dtype_, shape_); }

 private:
  DType dtype_;
  Shape shape_;
  std::shared_ptr<Scratch::Space> space_;
};

struct ReadSpacing {
  ArrayPtr correlations;
  ArrayPtr pairs;
  std::vector<numeric::Period> periods;
};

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

ReadSpacing measure_reads(const Preprocessed& experiment, SiteType type, Index lags,
                          numeric::Normalisation normalisation, Task& task) {
  const std::vector<std::uint8_t>& used = experiment.used;
  const LagMatrix<float> correlations(DType::Float32, std::ssize(used), lags, task);
  const LagMatrix<std::int32_t> pairs(DType::Int32, std::ssize(used), lags, task);
  std::vector<numeric::Period> periods(used.size());
  const numeric::PeriodSearch search(kRepeatLengths);
  std::atomic<bool> any_call = false;
  experiment.for_each_read<float>(
      *experiment.x, task, [&](Index row, std::span<const float> values) {
        const numeric::Signal signal =
            used[row] != 0 ? signal_at(experiment, row, values, flag_of(type)) : numeric::Signal();
        if (!signal.values.empty()) any_call = true;
        const numeric::Autocorrelation own = numeric::autocorrelation(signal, lags, normalisation);
        correlations.set(row, own.values);
        pairs.set(row, own.pairs);
        periods[row] = search.strongest(signal);
      });
  if (!any_call) throw no_calls_at({type}, "autocorrelation_sites");
  return {correlations.array(), pairs.array(), std::move(periods)};
}

/// The mean of the reads' curves, each weighted at each lag by its pairs.
LagCurve cohort_curve(const ReadSpacing& reads, const Cohort& cohort) {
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
  const auto normalisation = options.autocorrelation_norm == AutocorrelationNorm::Sum
                                 ? numeric::Normalisation::Sum
                                 : numeric::Normalisation::Mean;
  const ReadSpacing reads =
      measure_reads(experiment, type, options.max_lag + 1, normalisation, task);
  Spacing spacing{type, reads.correlations, reads.pairs,
                  repeat_lengths(experiment, type, reads.periods, task)};
  const std::string sites(name_of(type));
  std::vector<Index> periodic_rows;
  for (const Cohort& cohort : experiment.cohorts) {
    task.check_cancelled();
    spacing.curves.push_back(cohort_curve(reads, cohort));
    const auto [count, median] = median_length(spacing.repeat_lengths, cohort.rows);
    spacing.medians.push_back({sites, cohort.name, count, median});
    if (!std::isnan(median)) std::ranges::copy(cohort.rows, std::back_inserter(periodic_rows));
  }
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
