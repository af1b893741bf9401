#include <algorithm>
#include <map>
#include <numeric>

#include "smf/layout/hmm.hpp"
#include "smf/model/in_parallel.hpp"
#include "smf/report/figures.hpp"

namespace adata::smf::figures {
namespace {

/// The bases that the group's reads have sequenced in each bin.
Json describe_coverage(const Page& page, const ReadGroup& group, const Bins& bins, bool only_used) {
  std::vector<Index> changes(bins.span.size() + 1);
  for (const Index row : group.rows) {
    if (only_used && !page.is_used(row)) continue;
    const Read& read = page.experiment.reads[row];
    for (const Range whole : sequenced_parts(read.span, read.gap)) {
      const Range part = clamped(whole, bins.span);
      ++changes[part.begin - bins.span.begin];
      --changes[part.end - bins.span.begin];
    }
  }
  std::vector<Index> bases(bins.count());
  for (Index at = 0, depth = 0; at < bins.span.size(); ++at)
    bases[at / bins.step] += depth += changes[at];
  return Runs(bases).describe();
}

/// Those of merged features would repeat the others.
Json describe_peaks(const std::vector<Peak>& peaks, Range window) {
  Json drawn = Json::array();
  for (const Peak& peak : peaks) {
    if (peak.layer.ends_with("_merged") || clamped(peak.offsets, window).empty()) continue;
    drawn.push_back({{"layer", peak.layer.substr(peak.layer.find('_') + 1)},
                     {"begin", peak.offsets.begin - window.begin},
                     {"end", peak.offsets.end - window.begin},
                     {"summit", peak.summit - window.begin},
                     {"score", rounded(peak.score, 1)},
                     {"sample", peak.sample}});
  }
  return drawn;
}

Json describe_strand(const Page& page, const ReadGroup& group, const Bins& bins,
                     const std::vector<Peak>& peaks) {
  Json sites = Json::array();
  for (const SiteType type : page.experiment.targets) {
    const std::vector<std::uint8_t> mask = site_mask(group, type);
    sites.push_back(
        Runs(std::vector(mask.begin() + bins.span.begin, mask.begin() + bins.span.end)).describe());
  }
  return {{"name", group.name},
          {"side", name_of(group.strand)},
          {"sites", std::move(sites)},
          {"coverage",
           {{"all", describe_coverage(page, group, bins, false)},
            {"used", describe_coverage(page, group, bins, true)}}},
          {"peaks", describe_peaks(peaks, bins.span)}};
}

}  // namespace

Json describe_loci(const Page& page, Task& task) {
  const std::vector<ReadGroup>& groups = page.experiment.groups;
  std::vector<std::vector<Peak>> peaks(groups.size());
  for (Peak& peak : layout::read_peaks(page.dataset, groups))
    peaks[peak.group].push_back(std::move(peak));

  const auto describe = [&](std::size_t i) -> Json {
    const Bins bins = page.bins_of(i);
    Json strands = Json::array();
    for (const std::size_t group : page.loci[i].groups)
      strands.push_back(describe_strand(page, groups[group], bins, peaks[group]));
    const Block& block = groups[page.loci[i].groups.front()];
    return {{"name", block.reference},
            {"title", block.title},
            {"contig", block.contig},
            {"first", block.first_position + bins.span.begin + (page.motifs ? 0 : 1)},
            {"length", bins.span.size()},
            {"step", bins.step},
            {"sequence", packed(block.sequence.substr(bins.span.begin, bins.span.size()))},
            {"strands", std::move(strands)}};
  };
  Json loci = Json::array();
  in_parallel(page.loci.size(), task, describe, [&](Json one) { loci.push_back(std::move(one)); });
  return loci;
}

Json describe_motifs(const Page& page) {
  constexpr std::size_t kMostListed = 500;
  if (!page.motifs) return {};
  const std::vector<layout::StoredSite>& sites = page.motifs->sites;
  std::vector<std::size_t> order = page.chosen_motifs;
  std::ranges::stable_sort(order, std::greater(),
                           [&](std::size_t i) { return std::fmax(sites[i].occupancy.low, -1); });
  order.resize(std::min(order.size(), kMostListed));
  Json listed = Json::array();
  for (const std::size_t i : order) {
    const auto [share, low, high] = sites[i].occupancy;
    listed.push_back(
        {{"name", sites[i].id},
         {"place", sites[i].label},
         {"states", sites[i].molecules},
         {"occupancy", Json::array({rounded(share, 9), rounded(low, 9), rounded(high, 9)})}});
  }
  return {{"count", page.chosen_motifs.size()}, {"listed", std::move(listed)}};
}

}  // namespace adata::smf::figures
