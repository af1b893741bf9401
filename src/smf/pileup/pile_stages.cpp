#include <fmt/format.h>

#include <algorithm>
#include <mutex>

#include "adata/convert.hpp"
#include "model/columns.hpp"
#include "smf/input/sample_sheet.hpp"
#include "smf/layout/experiment.hpp"
#include "smf/layout/features.hpp"
#include "smf/layout/hmm.hpp"
#include "smf/model/chromatin.hpp"
#include "smf/model/own_offsets.hpp"
#include "smf/pileup/piled.hpp"

namespace adata::smf {
namespace {

using numeric::Intervals;

template <class Test>
Intervals runs_where(std::span<const std::int8_t> values, Test test) {
  Intervals runs;
  for (auto at = std::ranges::find_if(values, test); at != values.end();) {
    const auto end = std::find_if_not(at, values.end(), test);
    runs.push_back({at - values.begin(), end - values.begin()});
    at = std::find_if(end, values.end(), test);
  }
  return runs;
}

/// Counts the used rows of one stage file.
class StagePiler {
 public:
  StagePiler(const Dataset& dataset, const Preprocessed& experiment, const Options& options,
             Piled& piled, Task& task)
      : dataset_(dataset),
        experiment_(experiment),
        options_(options),
        piled_(piled),
        task_(task),
        tracks_(piled.tracks_of(dataset.obs, options.pileup.by)),
        offsets_(own_offsets(experiment, [&](Index row) { return experiment.used[row] != 0; })) {}

  void run() {
    const TrackFeature feature = options_.pileup.feature;
    task_.summary().count("reads", experiment_.molecules.count_if(
                                       [&](Index row) { return experiment_.used[row] != 0; }));
    feature == TrackFeature::Modified ? add_calls() : add_states(feature);
    if (feature == TrackFeature::Footprint) add_footprints();
    piled_.counts.keep(changes_.spill(task_.runtime().scratch()));
  }

 private:
  /// Thread-safe.
  void add(Index row, TrackCounter counter, const Intervals& offsets) {
    constexpr std::size_t kMostHeld = 1 << 20;
    if (offsets_[row].empty()) return;
    const ReadGroup& group = experiment_.group_of(row);
    const std::size_t contig = piled_.contig_number(group.contig);
    const Intervals own = numeric::intersection(offsets, {offsets_[row]});
    const std::scoped_lock lock(mutex_);
    for (const Range range : own)
      changes_.add(tracks_[row], contig, counter, group.positions_of(range));
    if (changes_.size() > kMostHeld) piled_.counts.keep(changes_.spill(task_.runtime().scratch()));
  }

  void add_calls() {
    const std::vector<SiteType>& given = options_.preprocess.sites;
    const std::vector<SiteType> types = given.empty() ? experiment_.access_types() : given;
    task_.summary().state("sites", names_of(types));
    std::vector<std::vector<Index>> sites;
    for (const ReadGroup& group : experiment_.groups)
      sites.push_back(group.sites_of(flags_of(types)));
    experiment_.for_each_read<std::int8_t>(
        *experiment_.signs, task_, [&](Index row, std::span<const std::int8_t> signs) {
          Intervals called;
          Intervals modified;
          for (const Index offset : sites[experiment_.reads[row].group]) {
            if (signs[offset] != 0) called.push_back({offset, offset + 1});
            if (signs[offset] > 0) modified.push_back({offset, offset + 1});
          }
          add(row, kDepth, called);
          add(row, kHaving, modified);
        });
  }

  void add_states(TrackFeature feature) {
    layout::for_each_read_state(
        dataset_, experiment_, task_, [&](Index row, std::span<const std::int8_t> states) {
          const Intervals parts = runs_where(states, [](std::int8_t state) { return state >= 0; });
          const Intervals accessible =
              runs_where(states, [](std::int8_t state) { return state > 0; });
          add(row, kDepth, parts);
          if (feature == TrackFeature::Accessible) add(row, kHaving, accessible);
          if (feature == TrackFeature::Nucleosome)
            add(row, kHaving, Chromatin::of_runs(parts, accessible).nucleosomes);
        });
  }

  void add_footprints() {
    const auto features = layout::StoredFeatures::find(dataset_, experiment_, task_.summary());
    if (!features)
      throw Error(Code::Missing, "has no table of features", "Run `adata smf hmm` again");
    features->for_each(task_, [&](const Feature& one) {
      if (one.group == FeatureGroup::Footprint && !one.merged &&
          Chromatin::is_footprint(one.offsets(), one.touches_end))
        add(one.row, kHaving, {one.offsets()});
    });
  }

  const Dataset& dataset_;
  const Preprocessed& experiment_;
  const Options& options_;
  Piled& piled_;
  Task& task_;
  std::vector<std::size_t> tracks_;
  std::vector<Range> offsets_;
  std::mutex mutex_;
  TrackChanges changes_;
};

void add_contig_lengths(const Experiment& experiment, Named<Index>& lengths) {
  const std::vector<double> stored = experiment.numbers("reference_length");
  for (const ReadGroup& group : experiment.groups) {
    const double length = stored[group.rows.front()];
    const Index* known = lengths.find(group.contig);
    if (!(length >= static_cast<double>(group.first_position + group.columns.size()) &&
          length < 1e15) ||
        (known != nullptr && static_cast<double>(*known) != length))
      throw Error(Code::Mismatch, {{}, "obs/reference_length"},
                  fmt::format("does not fit the positions of {}", group.contig),
                  "Give stages of one reference");
    lengths.set(group.contig, static_cast<Index>(length));
  }
}

}  // namespace

Piled pile_stages(const std::vector<Path>& files, const Options& options, Task& task) {
  if (options.preprocess.filters.mapping_quality.given ||
      options.preprocess.thresholds.threshold.given)
    throw UsageError("[[mapping_quality]] and [[threshold]] do not apply to a stage file",
                     "Give them to `adata smf preprocess`");
  const SampleSheet sheet(options.samples, task);
  std::vector<std::pair<Dataset, PreprocessedPtr>> stages;
  Named<Index> lengths;
  for (const Path& file : files) {
    within({file.string(), {}}, [&] {
      auto& [dataset, experiment] = stages.emplace_back(open({file}, task), nullptr);
      layout::check_stage(dataset,
                          options.pileup.feature == TrackFeature::Modified ? "raw" : "hmm");
      sheet.apply(dataset.obs, task.summary());
      experiment = layout::read_any_stage(dataset, task);
      add_contig_lengths(*experiment, lengths);
    });
  }
  Piled piled(lengths, options, task);
  for (std::size_t i = 0; i < files.size(); ++i)
    within({files[i].string(), {}},
           [&] { StagePiler(stages[i].first, *stages[i].second, options, piled, task).run(); });
  return piled;
}

}  // namespace adata::smf
