#include "smf/report/tracks.hpp"

#include <algorithm>
#include <cmath>
#include <mutex>
#include <numeric>

#include "adata/views.hpp"
#include "smf/preprocess/binarise.hpp"

namespace adata::smf::figures {
namespace {

/// Bins the reads of a track, which may come from any thread.
class TrackBuilder {
 public:
  /// Without a type, every base is a site.
  TrackBuilder(const Plan& plan, std::optional<SiteType> type)
      : plan_(plan), layouts_(plan.experiment.groups.size()), locks_(plan.panels.size()) {
    track_.name = type ? name_of(*type) : "";
    for (const Panel& panel : plan.panels) {
      Layout& layout = layouts_[panel.cohort.group];
      if (layout.columns.empty()) layout = lay_out(panel.cohort.group, type);
      track_.panels.push_back(
          {std::vector<std::uint8_t>(panel.shown.size() * layout.columns.size()),
           std::vector<Tally>(layout.points.size())});
    }
  }

  /// `none` is the value that stands for no call.
  void add(Index row, std::span<const std::int8_t> values, std::int8_t none) {
    const Plan::Read& read = plan_.reads[row];
    if (read.panel < 0) return;
    const std::size_t group = plan_.experiment.places[row].first;
    const Layout& layout = layouts_[group];
    const auto tally = [&](Range offsets) {
      int ones = 0;
      int calls = 0;
      for (Index i = offsets.begin; i < offsets.end; ++i) {
        ones += layout.is_site[i] & static_cast<int>(values[i] == 1);
        calls += layout.is_site[i] & static_cast<int>(values[i] != none);
      }
      return Tally{ones, calls};
    };
    Track::Binned& binned = track_.panels[read.panel];
    if (read.line >= 0) {
      std::ranges::transform(layout.columns, &binned.shares[read.line * layout.columns.size()],
                             [&](Range offsets) { return as_byte(tally(offsets)); });
      blank_unsequenced(read, plan_.heatmap_columns(group),
                        &binned.shares[read.line * layout.columns.size()]);
    }
    std::vector<Tally> points(layout.points.size());
    std::ranges::transform(layout.points, points.begin(), tally);
    const std::scoped_lock lock(locks_[read.panel]);
    for (std::size_t i = 0; i < points.size(); ++i) {
      binned.profile[i].ones += points[i].ones;
      binned.profile[i].calls += points[i].calls;
    }
  }

  Track finish() {
    std::array<Index, Track::kNoCall + 1> up_to{};
    for (const Track::Binned& binned : track_.panels) {
      for (const std::uint8_t share : binned.shares) ++up_to[share];
    }
    std::partial_sum(up_to.begin(), up_to.end(), up_to.begin());
    const Index most = up_to[Track::kWhole] - up_to[Track::kWhole] / 100;
    const Index share = std::ranges::lower_bound(up_to, most) - up_to.begin();
    if (share > 0) track_.ceiling = static_cast<double>(ceil_div(10 * share, Track::kWhole)) / 10;
    return std::move(track_);
  }

 private:
  /// Offsets in a group's block.
  struct Layout {
    std::vector<std::uint8_t> is_site;
    std::vector<Range> columns;
    std::vector<Range> points;
  };

  static std::uint8_t as_byte(Tally tally) {
    return tally.calls == 0 ? Track::kNoCall
                            : (tally.ones * Track::kWhole + tally.calls / 2) / tally.calls;
  }

  /// A bin without a site borrows the nearest, but not where nothing was read.
  static void blank_unsequenced(const Plan::Read& read, const Bins& columns, std::uint8_t* line) {
    for (Index i = 0; i < columns.count(); ++i) {
      const Range bin = columns[i];
      if (bin.end <= read.span.begin || bin.begin >= read.span.end ||
          (bin.begin >= read.gap.begin && bin.end <= read.gap.end))
        line[i] = Track::kNoCall;
    }
  }

  Layout lay_out(std::size_t number, std::optional<SiteType> type) const {
    const ReadGroup& group = plan_.experiment.groups[number];
    std::vector<Index> sites(group.columns.size());
    std::iota(sites.begin(), sites.end(), 0);
    if (type) sites = plan_.experiment.sites_of(group, flag_of(*type));
    const auto offsets = [&](Bins bins) {
      bins.span = {bins.span.begin - group.first_position, bins.span.end - group.first_position};
      std::vector<Range> ranges = bins.members(sites);
      for (Range& range : ranges)
        range = range.empty() ? Range() : Range{sites[range.begin], sites[range.end - 1] + 1};
      return ranges;
    };
    Layout layout{std::vector<std::uint8_t>(group.columns.size()),
                  offsets(plan_.heatmap_columns(number)), offsets(plan_.profile_points(number))};
    for (const Index site : sites) layout.is_site[site] = 1;
    return layout;
  }

  const Plan& plan_;
  std::vector<Layout> layouts_;
  std::vector<std::mutex> locks_;
  Track track_;
};

ArrayPtr small_layer(const Experiment& experiment, const char* name) {
  const auto* layer = find_as<ArrayPtr>(experiment.dataset.layers, name);
  return layer != nullptr && is_real((*layer)->dtype()) ? cast(*layer, DType::Int8) : nullptr;
}

/// 1, -1 or 0 for no call. A raw stage has none stored, and gets the default threshold.
ArrayPtr signed_calls(const Experiment& experiment) {
  if (ArrayPtr stored = small_layer(experiment, "nan0_0minus1")) return stored;
  return mapped(experiment.x, DType::Int8, [](const Values& values) {
    Values signs(DType::Int8, values.size());
    std::ranges::transform(values.as<float>(), signs.as<std::int8_t>().begin(), [](float value) {
      return static_cast<std::int8_t>(binary_call(value, 0.5F));
    });
    return signs;
  });
}

}  // namespace

Tracks read_tracks(const Plan& plan, Task& task) {
  Tracks tracks;
  std::vector<TrackBuilder> builders;
  builders.reserve(plan.targets.size());
  for (const SiteType type : plan.targets) builders.emplace_back(plan, type);
  plan.experiment.for_each_read<std::int8_t>(*signed_calls(plan.experiment), task,
                                             [&](Index row, std::span<const std::int8_t> values) {
                                               for (TrackBuilder& builder : builders)
                                                 builder.add(row, values, 0);
                                             });
  for (TrackBuilder& builder : builders) tracks.calls.push_back(builder.finish());

  if (const ArrayPtr states = small_layer(plan.experiment, "hmm_state_calls")) {
    TrackBuilder builder(plan, std::nullopt);
    plan.experiment.for_each_read<std::int8_t>(
        *states, task, [&](Index row, std::span<const std::int8_t> values) {
          // Version 0.2.0 gave states to the gap between mates.
          std::vector<std::int8_t> known(values.begin(), values.end());
          const Range gap = plan.reads[row].gap;
          const Index origin =
              plan.experiment.groups[plan.experiment.places[row].first].first_position;
          std::fill_n(known.begin() + (gap.begin - origin), gap.size(), -1);
          builder.add(row, known, -1);
        });
    tracks.states = builder.finish();
  }
  return tracks;
}

}  // namespace adata::smf::figures
