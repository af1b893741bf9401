#include "numeric/duplicates/duplicates.hpp"

#include <algorithm>
#include <numeric>

#include "adata/ordered_queue.hpp"
#include "numeric/significance.hpp"

namespace adata::numeric {
namespace {

class DisjointSets {
 public:
  explicit DisjointSets(Index size) : parents_(first_indices(size)) {}

  /// The lowest member of the set.
  Index find(Index item) {
    while (parents_[item] != item) item = parents_[item] = parents_[parents_[item]];
    return item;
  }

  void join(Index a, Index b) {
    const auto [low, high] = std::minmax({find(a), find(b)});
    parents_[high] = low;
  }

 private:
  std::vector<Index> parents_;
};

/// Those whose rarer call has at least a fifth of the share that it has at a typical site of
/// variation. The others, such as unmethylated CpG, vary by little but errors.
std::vector<Index> varying_sites(const BinaryCalls& calls) {
  const BinaryCalls::SiteCounts counts = calls.site_counts();
  std::vector<double> shares;
  for (Index site = 0; site < calls.sites(); ++site) {
    const Index rarer =
        std::min(counts.modified[site], counts.called[site] - counts.modified[site]);
    shares.push_back(rarer > 0 ? share_of(rarer, counts.called[site]) : 0);
  }
  // Each site weighs as much as it varies, so invariant ones do not count, however many they are.
  const double typical = std::inner_product(shares.begin(), shares.end(), shares.begin(), 0.0) /
                         std::accumulate(shares.begin(), shares.end(), 0.0);
  std::vector<Index> sites = first_indices(calls.sites());
  std::erase_if(sites, [&](Index site) { return shares[site] == 0 || 5 * shares[site] < typical; });
  return sites;
}

/// The keepers that are close to one read.
struct CloseKeepers {
  Index count = 0;
  CloseRead closest;
};

/// Goes through the reads in order. Each joins the closest keeper before it, if `joins` agrees, or
/// else becomes a keeper, so families cannot chain. Returns each read's keeper.
std::vector<Index> gather_families(const CloseReads& search,
                                   const std::function<bool(Index, const CloseKeepers&)>& joins,
                                   Task& task) {
  constexpr Index kReadsPerRound = 1024;
  constexpr Index kReadsPerJob = 64;
  std::vector<Index> keeper_of = first_indices(search.reads());
  std::vector<Index> keepers;
  std::vector<CloseKeepers> close(search.reads());
  const auto note = [&](Index read, const CloseRead& keeper) {
    if (close[read].count++ == 0 || search.margin(keeper) > search.margin(close[read].closest))
      close[read].closest = keeper;
  };
  OrderedQueue queue(task);
  for (Index round = 0; round < search.reads(); round += kReadsPerRound) {
    // The keepers of earlier rounds are settled, and nearly all of the work.
    const Index end = std::min(round + kReadsPerRound, search.reads());
    for (Index begin = round; begin < end; begin += kReadsPerJob) {
      queue.submit([&, begin, end]() -> OrderedQueue::Finish {
        search.for_each_pair({begin, std::min(begin + kReadsPerJob, end)}, keepers, note);
        return nullptr;
      });
    }
    queue.drain();
    const std::size_t settled = keepers.size();
    for (Index read = round; read < end; ++read) {
      search.for_each_pair({read, read + 1}, std::span(keepers).subspan(settled), note);
      if (close[read].count > 0 && joins(read, close[read])) {
        keeper_of[read] = close[read].closest.read;
      } else {
        keepers.push_back(read);
      }
    }
  }
  return keeper_of;
}

/// The reads that were close to a keeper, but not shown to be its copies.
struct LookAlikes {
  Index count = 0;
  /// Summed over them all.
  Index shared = 0;
  Index differing = 0;

  /// The expected number of them that are as close as this.
  double as_close_as(const CloseRead& keeper) const {
    return static_cast<double>(count) *
           chance_of_at_most(keeper.differing, keeper.shared, share_of(differing, shared));
  }
};

}  // namespace

Copies find_copies(const BinaryCalls& calls, const std::vector<SitePlace>& places,
                   Closeness closeness, double chance, Task& task) {
  if (calls.reads() < 2) return {first_indices(calls.reads())};
  const std::vector<Index> reads = first_indices(calls.reads());
  const std::vector<Index> sites = varying_sites(calls);
  if (std::ssize(sites) < closeness.least_shared_sites) return {reads, true};
  const BinaryCalls varying = calls.subset(reads, sites);

  // Families by distance alone hold both the copies and the look-alikes.
  const std::vector<Index> family_of = gather_families(
      {varying, closeness}, [](Index, const CloseKeepers&) { return true; }, task);
  std::vector<Index> family_sizes(reads.size());
  for (const Index keeper : family_of) ++family_sizes[keeper];
  std::vector<Index> suspects = reads;
  std::erase_if(suspects, [&](Index read) { return family_sizes[read] == 1; });
  if (suspects.empty()) return {reads};

  std::vector<SitePlace> varying_places;
  varying_places.reserve(sites.size());
  for (const Index site : sites) varying_places.push_back(places[site]);
  const CopyEvidence evidence(varying, varying_places, family_sizes, closeness.distance, chance);
  // To thin out only the few molecules with a rich pattern would select on the biology.
  const auto telling = [&](Index read) { return evidence.could_show_copy(read); };
  if (2 * std::ranges::count_if(reads, telling) < std::ssize(reads)) return {reads, true};

  const BinaryCalls suspected = varying.subset(suspects, first_indices(varying.sites()));
  std::vector<std::pair<Index, CloseRead>> shown;
  LookAlikes look_alikes;
  gather_families(
      {suspected, closeness},
      [&](Index suspect, const CloseKeepers& close) {
        CloseRead keeper = close.closest;
        keeper.read = suspects[keeper.read];
        const bool is_copy = evidence.shows_copy(suspects[suspect], keeper, close.count);
        if (is_copy) shown.emplace_back(suspects[suspect], keeper);
        if (!is_copy)
          look_alikes = {look_alikes.count + 1, look_alikes.shared + keeper.shared,
                         look_alikes.differing + keeper.differing};
        return is_copy;
      },
      task);
  Copies copies{reads};
  // Among many look-alikes, a few reads that seem to be copies may be just the closest of them.
  if (look_alikes.count > std::ssize(shown) && 10 * look_alikes.count > calls.reads()) {
    std::erase_if(shown,
                  [&](const auto& copy) { return look_alikes.as_close_as(copy.second) > chance; });
    copies.undecidable = shown.empty();
  }
  for (const auto& [read, keeper] : shown) copies.keepers[read] = keeper.read;
  return copies;
}

std::vector<Index> link_close_reads(const BinaryCalls& calls, Closeness closeness, Task& task) {
  constexpr Index kReadsPerJob = 256;
  const CloseReads search(calls, closeness);
  const std::vector<Index> reads = first_indices(calls.reads());
  DisjointSets components(calls.reads());
  OrderedQueue queue(task);
  for (Index begin = 0; begin < calls.reads(); begin += kReadsPerJob) {
    queue.submit([&, begin] {
      const Index end = std::min(begin + kReadsPerJob, calls.reads());
      // Only links that join something new are kept, so there are fewer than there are reads.
      DisjointSets linked(end);
      std::vector<std::pair<Index, Index>> links;
      search.for_each_pair({begin, end}, std::span(reads).first(end),
                           [&](Index read, const CloseRead& other) {
                             if (linked.find(read) == linked.find(other.read)) return;
                             linked.join(read, other.read);
                             links.emplace_back(read, other.read);
                           });
      return [&components, found = std::move(links)] {
        for (const auto& [a, b] : found) components.join(a, b);
      };
    });
  }
  queue.drain();
  std::vector<Index> firsts = reads;
  for (Index& read : firsts) read = components.find(read);
  return firsts;
}

double typical_distance(const BinaryCalls& calls) {
  const BinaryCalls::SiteCounts counts = calls.site_counts();
  double differing = 0;
  double shared = 0;
  for (Index site = 0; site < calls.sites(); ++site) {
    const auto called = static_cast<double>(counts.called[site]);
    const auto modified = static_cast<double>(counts.modified[site]);
    differing += 2 * modified * (called - modified);
    shared += called * called;
  }
  return shared > 0 ? differing / shared : 0;
}

}  // namespace adata::numeric
