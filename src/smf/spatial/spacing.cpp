#include "smf/spatial/spacing.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <numeric>

#include "adata/views.hpp"
#include "core/text.hpp"
#include "model/views/spilled.hpp"
#include "numeric/spacing/periodicity.hpp"
#include "runtime/scratch.hpp"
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
  const ReadGroup& group = experiment.groups[experiment.places[row].first];
  const SiteFlags opposite = wanted & experiment.both_strands[row];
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

ReadSpacing measure_reads(const Experiment& experiment, SiteType type, Index lags,
                          numeric::Normalisation normalisation, Task& task) {
  const std::vector<std::uint8_t> used = experiment.used_reads();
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
  if (!any_call) throw no_calls_at({std::string(name_of(type))}, "--autocorrelation-sites");
  return {correlations.array(), pairs.array(), std::move(periods)};
}

/// The mean of the reads' curves, each weighted at each lag by its pairs.
Table cohort_curve(const ReadSpacing& reads, const Cohort& cohort) {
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
  std::vector<Index> numbers(lags);
  std::iota(numbers.begin(), numbers.end(), 0);
  const ArrayPtr index = in_memory(Values::of(DType::Int64, numbers));
  return {.index = index,
          .columns = {{"lag", index},
                      {"autocorrelation", in_memory(Values::of(DType::Float64, means))},
                      {"pairs", in_memory(Values::of(DType::Int64, pairs))}}};
}

numeric::Normalisation normalisation_named(const std::string& name) {
  if (lower_case(name) == "mean" || lower_case(name) == "pearson")
    return numeric::Normalisation::Mean;
  if (lower_case(name) == "sum") return numeric::Normalisation::Sum;
  throw UsageError("--autocorrelation-norm is '" + name + "'", "Give mean or sum");
}

}  // namespace

void add_spacing(Experiment& experiment, const std::vector<Cohort>& cohorts,
                 const Settings& settings, Task& task) {
  constexpr Index kLongestLag = 20'000;
  const Index lags = settings.whole("autocorr_max_lag", 1, kLongestLag) + 1;
  const auto normalisation = normalisation_named(settings.text("autocorr_normalization_method"));
  Dataset& dataset = experiment.dataset;
  for (const SiteType type : kSiteTypes) {
    dataset.obsm.take(fmt::format("{}_spatial_autocorr", name_of(type)));
    dataset.obsm.take(fmt::format("{}_spatial_autocorr_counts", name_of(type)));
    dataset.obs.columns.take(fmt::format("{}_repeat_length", name_of(type)));
  }

  Mapping curves;
  std::vector<std::string> types;
  std::vector<std::string> samples;
  std::vector<std::string> strands;
  std::vector<Index> counts;
  std::vector<double> medians;
  for (const SiteType type : site_types_named(settings.list("autocorr_site_types"))) {
    const std::string name(name_of(type));
    const ReadSpacing reads = measure_reads(experiment, type, lags, normalisation, task);
    dataset.obsm.set(name + "_spatial_autocorr", reads.correlations);
    dataset.obsm.set(name + "_spatial_autocorr_counts", reads.pairs);
    const std::vector<float> lengths =
        repeat_lengths(experiment, cohorts, type, reads.periods, task);
    dataset.obs.columns.set(name + "_repeat_length",
                            in_memory(Values::of(DType::Float32, lengths)));
    std::vector<Index> periodic_rows;
    for (const Cohort& cohort : cohorts) {
      task.check_cancelled();
      types.push_back(name);
      samples.push_back(cohort.sample);
      strands.push_back(experiment.groups[cohort.group].name);
      mapping_at(mapping_at(curves, name), uns_key(samples.back()))
          .set(uns_key(strands.back()), cohort_curve(reads, cohort));
      std::tie(counts.emplace_back(), medians.emplace_back()) = median_length(lengths, cohort.rows);
      if (!std::isnan(medians.back()))
        periodic_rows.insert(periodic_rows.end(), cohort.rows.begin(), cohort.rows.end());
    }
    if (periodic_rows.empty()) {
      task.summary().info(Code::NoEvidence, name + "_repeat_length",
                          "none, as the reads show no regular spacing or are too short to");
    } else {
      task.summary().count(name + "_repeat_length",
                           std::lround(median_length(lengths, periodic_rows).second));
    }
  }
  dataset.uns.set("autocorrelation", std::move(curves));
  dataset.uns.set("repeat_length",
                  Table{.index = positions_as_names(std::ssize(types)),
                        .columns = {{"sites", text_list(types)},
                                    {"sample", text_list(samples)},
                                    {"reference_strand", text_list(strands)},
                                    {"reads", in_memory(Values::of(DType::Int64, counts))},
                                    {"median", in_memory(Values::of(DType::Float64, medians))}}});
}

}  // namespace adata::smf
