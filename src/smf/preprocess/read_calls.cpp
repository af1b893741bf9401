#include "smf/preprocess/read_calls.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "adata/views.hpp"
#include "smf/layout/keys.hpp"

namespace adata::smf {
namespace {

void count_sites(const Experiment& experiment, Index row, std::span<const float> values,
                 const std::vector<float>& thresholds, ReadCalls& result) {
  // By combination of types and by call, in two halves so that consecutive counts rarely wait for
  // each other.
  constexpr std::size_t kCombinations = 1U << kSiteTypes.size();
  std::array<std::array<std::array<std::int32_t, 4>, kCombinations>, 2> counts{};
  const ReadGroup& group = experiment.group_of(row);
  const Read& read = experiment.reads[row];
  const SiteFlags both = read.both_strands;
  constexpr int kOutsideSpan = 3;
  const auto count = [&](Range part, int without_call) {
    for (Index i = part.begin; i < part.end; ++i) {
      const int call = binary_call(values[i], thresholds[i]);
      ++counts[i % 2][group.own_sites[i] | (group.opposite_sites[i] & both)]
              [call + 1 + static_cast<int>(call == 0) * (without_call - 1)];
    }
  };
  Index done = 0;
  for (const Range part : sequenced_parts(read.span, read.gap)) {
    count({done, part.begin}, kOutsideSpan);
    count(part, 1);
    done = part.end;
  }
  count({done, std::ssize(values)}, kOutsideSpan);
  for (const auto& half : counts) {
    for (std::size_t flags = 1; flags < kCombinations; ++flags) {
      const auto [unmodified, uncalled, modified, outside] = half[flags];
      const Index spanned = modified + unmodified + uncalled;
      for (std::size_t type = 0; type < kSiteTypes.size() && spanned + outside > 0; ++type) {
        if ((flags >> type & 1) == 0) continue;
        result.statistics[type].modified[row] += modified;
        result.statistics[type].called[row] += modified + unmodified;
        result.statistics[type].in_span[row] += spanned;
        result.statistics[type].in_reference[row] += spanned + outside;
      }
    }
  }
}

}  // namespace

numeric::Tally SiteStatistics::total() const {
  return numeric::Tally::of(std::reduce(modified.begin(), modified.end()),
                            std::reduce(called.begin(), called.end()));
}

void GroupCalls::find_valid_sites(const Experiment& experiment, const ReadGroup& group,
                                  double most_missing) {
  // Where the number of reads that span a site changes.
  std::vector<Index> changes(offsets.size() + 1);
  for (const Index row : group.rows) {
    for (const Range part :
         sequenced_parts(experiment.reads[row].span, experiment.reads[row].gap)) {
      ++changes[std::ranges::lower_bound(offsets, part.begin) - offsets.begin()];
      --changes[std::ranges::lower_bound(offsets, part.end) - offsets.begin()];
    }
  }
  Index spanning = 0;
  for (const Index called : calls.site_counts().called) {
    spanning += changes[valid.size()];
    valid.push_back(called > 0 && numeric::share_of(spanning - called, spanning) <= most_missing);
  }
}

std::vector<Index> GroupCalls::valid_sites(SiteFlags wanted) const {
  std::vector<Index> sites;
  for (Index site = 0; site < std::ssize(types); ++site) {
    if (valid[site] && (types[site] & wanted) != 0) sites.push_back(site);
  }
  return sites;
}

ReadCalls gather_calls(const Experiment& experiment, const Thresholds& thresholds, SiteFlags wanted,
                       double most_missing, Task& task) {
  ReadCalls result;
  const std::vector<Index> zeros(experiment.reads.size());
  result.statistics.fill({zeros, zeros, zeros, zeros});
  for (const ReadGroup& group : experiment.groups) {
    std::vector<SiteFlags> types = group.called_sites();
    std::erase_if(types, [&](SiteFlags flags) { return (flags & wanted) == 0; });
    result.groups.push_back(
        {types, {std::ssize(group.rows), std::ssize(types)}, {}, group.sites_of(wanted)});
  }

  experiment.for_each_read<float>(
      *experiment.x, task, [&](Index row, std::span<const float> values) {
        const std::size_t group = experiment.reads[row].group;
        const Index read = experiment.reads[row].number;
        count_sites(experiment, row, values, thresholds[group], result);
        const std::vector<Index>& offsets = result.groups[group].offsets;
        for (Index site = 0; site < std::ssize(offsets); ++site) {
          const Index offset = offsets[site];
          result.groups[group].calls.set(read, site,
                                         binary_call(values[offset], thresholds[group][offset]));
        }
      });

  for (std::size_t i = 0; i < result.groups.size(); ++i)
    result.groups[i].find_valid_sites(experiment, experiment.groups[i], most_missing);
  return result;
}

void add_statistics(const ReadCalls& calls, Table& obs) {
  for (const SiteType type : kSiteTypes) {
    const SiteStatistics& statistics = calls.of(type);
    std::vector<double> modified;
    std::vector<double> called;
    for (Index row = 0; row < obs.length(); ++row) {
      modified.push_back(numeric::share_of(statistics.modified[row], statistics.called[row]));
      called.push_back(numeric::share_of(statistics.called[row], statistics.in_reference[row]));
    }
    const std::string_view name = name_of(type);
    obs.columns.set(fmt::format("Modified_{}_site_count", name),
                    in_memory(Values::of(DType::Int64, statistics.modified)));
    obs.columns.set(fmt::format("Total_{}_site_in_read", name),
                    in_memory(Values::of(DType::Int64, statistics.called)));
    obs.columns.set(layout::modified_share_column(type),
                    in_memory(Values::of(DType::Float64, modified)));
    obs.columns.set(layout::called_share_column(type),
                    in_memory(Values::of(DType::Float64, called)));
  }
}

}  // namespace adata::smf
