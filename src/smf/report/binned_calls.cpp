#include "smf/report/binned_calls.hpp"

#include <algorithm>
#include <cmath>
#include <mutex>
#include <numeric>

#include "smf/layout/hmm.hpp"

namespace adata::smf::figures {
namespace {

/// Bins the reads of one kind of call, which may come from any thread.
class CallBinner {
 public:
  /// Without a type, every base is a site.
  CallBinner(const Page& page, std::optional<SiteType> type)
      : page_(page), binnings_(page.experiment.groups.size()), locks_(page.panels.size()) {
    binned_.name = type ? name_of(*type) : "";
    for (const Panel& panel : page.panels) {
      Binning& binning = binnings_[panel.cohort.group];
      if (binning.columns.empty()) binning = binning_of(panel.cohort.group, type);
      binned_.panels.push_back(
          {std::vector<std::uint8_t>(panel.shown.size() * binning.columns.size()),
           std::vector<Tally>(binning.points.size())});
    }
  }

  /// `none` is the value that stands for no call.
  void add(Index row, std::span<const std::int8_t> values, std::int8_t none) {
    const Page::Place& place = page_.places[row];
    if (place.panel < 0) return;
    const Read& read = page_.experiment.reads[row];
    const Binning& binning = binnings_[read.group];
    const auto tally = [&](Range offsets) {
      int ones = 0;
      int calls = 0;
      for (Index i = offsets.begin; i < offsets.end; ++i) {
        ones += binning.is_site[i] & static_cast<int>(values[i] == 1);
        calls += binning.is_site[i] & static_cast<int>(values[i] != none);
      }
      return Tally{static_cast<double>(ones), static_cast<double>(calls)};
    };
    BinnedCalls::OfPanel& binned = binned_.panels[place.panel];
    if (place.line >= 0) {
      const Bins columns = page_.heatmap_columns(read.group);
      for (Index i = 0; i < columns.count(); ++i) {
        // A bin without a site borrows the nearest, but not where nothing was read.
        binned.shares[place.line * columns.count() + i] =
            as_byte(is_sequenced(read, columns[i]) ? tally(binning.columns[i]) : Tally());
      }
    }
    std::vector<Tally> points(binning.points.size());
    std::ranges::transform(binning.points, points.begin(), tally);
    const std::scoped_lock lock(locks_[place.panel]);
    for (std::size_t i = 0; i < points.size(); ++i) binned.profile[i] += points[i];
  }

  BinnedCalls finish() {
    std::array<Index, BinnedCalls::kNoCall + 1> up_to{};
    for (const BinnedCalls::OfPanel& binned : binned_.panels) {
      for (const std::uint8_t share : binned.shares) ++up_to[share];
    }
    std::partial_sum(up_to.begin(), up_to.end(), up_to.begin());
    const Index most = up_to[BinnedCalls::kWhole] - up_to[BinnedCalls::kWhole] / 100;
    const Index share = std::ranges::lower_bound(up_to, most) - up_to.begin();
    if (share > 0)
      binned_.ceiling = static_cast<double>(ceil_div(10 * share, BinnedCalls::kWhole)) / 10;
    return std::move(binned_);
  }

 private:
  /// Offsets in a group's block.
  struct Binning {
    std::vector<std::uint8_t> is_site;
    std::vector<Range> columns;
    std::vector<Range> points;
  };

  static std::uint8_t as_byte(Tally tally) {
    return tally.calls == 0 ? BinnedCalls::kNoCall
                            : std::lround(BinnedCalls::kWhole * tally.ones / tally.calls);
  }

  static bool is_sequenced(const Read& read, Range bin) {
    return bin.end > read.span.begin && bin.begin < read.span.end &&
           (bin.begin < read.gap.begin || bin.end > read.gap.end);
  }

  Binning binning_of(std::size_t number, std::optional<SiteType> type) const {
    const ReadGroup& group = page_.experiment.groups[number];
    std::vector<Index> sites(group.columns.size());
    std::iota(sites.begin(), sites.end(), 0);
    if (type) sites = group.sites_of(flag_of(*type));
    const auto offsets = [&](const Bins& bins) {
      std::vector<Range> ranges = bins.members(sites);
      for (Range& range : ranges)
        range = range.empty() ? Range() : Range{sites[range.begin], sites[range.end - 1] + 1};
      return ranges;
    };
    Binning binning{std::vector<std::uint8_t>(group.columns.size()),
                    offsets(page_.heatmap_columns(number)), offsets(page_.profile_points(number))};
    for (const Index site : sites) binning.is_site[site] = 1;
    return binning;
  }

  const Page& page_;
  std::vector<Binning> binnings_;
  std::vector<std::mutex> locks_;
  BinnedCalls binned_;
};

}  // namespace

BinnedLayers bin_layers(const Page& page, Task& task) {
  BinnedLayers layers;
  std::vector<CallBinner> binners;
  binners.reserve(page.experiment.targets.size());
  for (const SiteType type : page.experiment.targets) binners.emplace_back(page, type);
  const auto add = [&](Index row, std::span<const std::int8_t> signs) {
    for (CallBinner& binner : binners) binner.add(row, signs, 0);
  };
  page.experiment.for_each_read<std::int8_t>(*page.experiment.signs, task, add);
  for (CallBinner& binner : binners) layers.calls.push_back(binner.finish());

  if (layout::has_states(page.dataset)) {
    CallBinner binner(page, std::nullopt);
    layout::for_each_read_state(
        page.dataset, page.experiment, task,
        [&](Index row, std::span<const std::int8_t> states) { binner.add(row, states, -1); });
    layers.states = binner.finish();
  }
  return layers;
}

}  // namespace adata::smf::figures
