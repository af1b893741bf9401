#include "adata/smf/preprocess/read_calls.hpp"

#include <fmt/core.h>

#include "adata/model/array_views.hpp"

namespace adata::smf {
namespace {

double quotient(Index above, Index below) {
  return below == 0 ? NAN : static_cast<double>(above) / static_cast<double>(below);
}

void count_sites(const Experiment& experiment, Index row, std::span<const float> values,
                 const std::vector<float>& thresholds, ReadCalls& result) {
  // By combination of types and by call, in two halves so that consecutive counts rarely wait for
  // each other.
  constexpr std::size_t kCombinations = 1U << kSiteTypes.size();
  std::array<std::array<std::array<std::int32_t, 3>, kCombinations>, 2> counts{};
  const ReadGroup& group = experiment.groups[experiment.places[row].first];
  const SiteFlags both = experiment.both_strands[row];
  for (std::size_t i = 0; i < values.size(); ++i) {
    ++counts[i % 2][group.own_sites[i] | (group.opposite_sites[i] & both)]
            [binary_call(values[i], thresholds[i]) + 1];
  }
  for (const auto& half : counts) {
    for (std::size_t flags = 1; flags < kCombinations; ++flags) {
      const auto [unmodified, uncalled, modified] = half[flags];
      for (std::size_t type = 0; type < kSiteTypes.size() && unmodified + uncalled + modified > 0;
           ++type) {
        if ((flags >> type & 1) == 0) continue;
        result.statistics[type].modified[row] += modified;
        result.statistics[type].called[row] += modified + unmodified;
        result.statistics[type].in_reference[row] += modified + unmodified + uncalled;
      }
    }
  }
}

}  // namespace

double SiteStatistics::fraction_modified(Index row) const {
  return quotient(modified[row], called[row]);
}
double SiteStatistics::fraction_called(Index row) const {
  return quotient(called[row], in_reference[row]);
}

void GroupCalls::find_valid_sites(double most_missing) {
  for (const Index called : calls.site_counts().called)
    valid.push_back(called > 0 && quotient(calls.reads() - called, calls.reads()) <= most_missing);
}

std::vector<Index> GroupCalls::valid_sites(SiteFlags wanted) const {
  std::vector<Index> sites;
  for (Index site = 0; site < std::ssize(types); ++site) {
    if (valid[site] && (types[site] & wanted) != 0) sites.push_back(site);
  }
  return sites;
}

ReadCalls gather_calls(const Experiment& experiment, const Thresholds& thresholds, SiteFlags wanted,
                       double most_missing, Context& context) {
  ReadCalls result;
  const std::vector<Index> zeros(experiment.places.size());
  result.statistics.fill({zeros, zeros, zeros});
  std::vector<std::vector<Index>> offsets;
  for (const ReadGroup& group : experiment.groups) {
    offsets.push_back(experiment.sites_of(group, wanted));
    std::vector<SiteFlags> types = experiment.called_sites(group);
    std::erase_if(types, [&](SiteFlags flags) { return (flags & wanted) == 0; });
    result.groups.push_back({types, {std::ssize(group.rows), std::ssize(types)}, {}});
  }

  experiment.for_each_read<float>(
      *experiment.x, context, [&](Index row, std::span<const float> values) {
        const auto [group, read] = experiment.places[row];
        count_sites(experiment, row, values, thresholds[group], result);
        for (Index site = 0; site < std::ssize(offsets[group]); ++site) {
          const Index offset = offsets[group][site];
          result.groups[group].calls.set(read, site,
                                         binary_call(values[offset], thresholds[group][offset]));
        }
      });

  for (GroupCalls& group : result.groups) group.find_valid_sites(most_missing);
  return result;
}

void add_statistics(const ReadCalls& calls, Table& obs) {
  for (const SiteType type : kSiteTypes) {
    const SiteStatistics& statistics = calls.of(type);
    std::vector<double> modified;
    std::vector<double> called;
    for (Index row = 0; row < obs.length(); ++row) {
      modified.push_back(statistics.fraction_modified(row));
      called.push_back(statistics.fraction_called(row));
    }
    const std::string_view name = name_of(type);
    obs.columns.set(fmt::format("Modified_{}_site_count", name),
                    in_memory(Values::of(DType::Int64, statistics.modified)));
    obs.columns.set(fmt::format("Total_{}_site_in_read", name),
                    in_memory(Values::of(DType::Int64, statistics.called)));
    obs.columns.set(fmt::format("Fraction_{}_site_modified", name),
                    in_memory(Values::of(DType::Float64, modified)));
    obs.columns.set(fmt::format("Valid_{}_site_in_read_vs_reference", name),
                    in_memory(Values::of(DType::Float64, called)));
  }
}

}  // namespace adata::smf
