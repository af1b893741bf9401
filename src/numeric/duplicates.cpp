#include "adata/numeric/duplicates.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <numeric>

#include "adata/base/ordered_queue.hpp"
#include "adata/numeric/dispatch.hpp"

namespace adata::numeric {
namespace {

using Word = BinaryCalls::Word;

class DisjointSets {
 public:
  explicit DisjointSets(Index size) : parents_(size) {
    std::iota(parents_.begin(), parents_.end(), 0);
  }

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

/// Writes the candidates that differ from `own` at no more than `limit` sites of their heads, and
/// returns their number. Any other differs at too many sites already, whatever the rest holds.
ADATA_CLONED_FOR("popcnt")
Index keep_close(std::span<const Word> own, const Word* heads, Range candidates, int limit,
                 Index* kept) {
  Index count = 0;
  for (Index other = candidates.begin; other < candidates.end; ++other) {
    const Word* head = heads + other * own.size();
    int differing = 0;
    for (std::size_t i = 0; i < own.size(); ++i) {
      differing +=
          std::popcount((own[i].modified ^ head[i].modified) & own[i].called & head[i].called);
    }
    kept[count] = other;
    count += differing <= limit ? 1 : 0;
  }
  return count;
}

/// Over the sites called in both reads.
struct PairCounts {
  Index shared = 0;
  Index first = 0;
  Index second = 0;
  Index both = 0;

  Index differing() const { return first + second - 2 * both; }
};

ADATA_CLONED_FOR("popcnt") PairCounts count_pair(std::span<const Word> a, std::span<const Word> b) {
  PairCounts counts;
  for (std::size_t i = 0; i < a.size(); ++i) {
    counts.shared += std::popcount(a[i].called & b[i].called);
    counts.first += std::popcount(a[i].modified & b[i].called);
    counts.second += std::popcount(b[i].modified & a[i].called);
    counts.both += std::popcount(a[i].modified & b[i].modified);
  }
  return counts;
}

class PairSearch {
 public:
  PairSearch(const BinaryCalls& calls, const DuplicateOptions& options)
      : options_(options), calls_(0, 0) {
    // The chance that two reads taken at random differ at each site.
    const BinaryCalls::SiteCounts counts = calls.site_counts();
    const double pairs = std::pow(static_cast<double>(calls.reads()), 2);
    std::vector<double> discord(calls.sites());
    double overlap = 0;
    for (Index site = 0; site < calls.sites(); ++site) {
      discord[site] = 2 *
                      static_cast<double>(counts.modified[site] *
                                          (counts.called[site] - counts.modified[site])) /
                      pairs;
      overlap += static_cast<double>(counts.called[site] * counts.called[site]) / pairs;
    }
    typical_distance =
        overlap > 0 ? std::accumulate(discord.begin(), discord.end(), 0.0) / overlap : 0;

    std::vector<Index> sites(calls.sites());
    std::vector<Index> reads(calls.reads());
    std::iota(sites.begin(), sites.end(), 0);
    std::iota(reads.begin(), reads.end(), 0);
    std::ranges::stable_sort(sites, std::greater<>(), [&](Index site) { return discord[site]; });
    calls_ = calls.subset(reads, sites);

    // The head is long enough for unrelated reads to pass the limit by three standard deviations.
    const double limit = options.distance * static_cast<double>(calls.sites());
    Index head_sites = 0;
    for (double expected = 0;
         head_sites < calls.sites() && expected - 3 * std::sqrt(expected) <= limit;) {
      expected += discord[sites[head_sites++]];
    }
    head_words_ = ceil_div(head_sites, 64);
    for (const Index read : reads)
      heads_.insert(heads_.end(), calls_.row(read).begin(), calls_.row(read).begin() + head_words_);

    for (Index n = 0; n <= calls.sites(); ++n)
      log_factorial_.push_back(n == 0 ? 0 : log_factorial_.back() + std::log(n));
    if (options.chance_limit) least_surprise_ = std::log(pairs / 2 / *options.chance_limit);
  }

  double typical_distance;

  struct Links {
    std::vector<std::pair<Index, Index>> pairs;
    bool any_left_to_chance = false;
  };

  /// Enough links to connect each of these reads with all earlier ones that it matches.
  Links links_of(Range reads) const {
    constexpr Index kTile = 256;  // Heads that stay in the first-level cache for all of `reads`.
    std::vector<int> limits;
    for (Index read = reads.begin; read < reads.end; ++read) {
      const Index called = count_pair(calls_.row(read), calls_.row(read)).shared;
      limits.push_back(static_cast<int>(options_.distance * static_cast<double>(called)) + 1);
    }
    Links links;
    DisjointSets linked(reads.end);
    std::array<Index, kTile> kept{};
    for (Index tile = 0; tile < reads.end; tile += kTile) {
      for (Index read = std::max(reads.begin, tile); read < reads.end; ++read) {
        const Index count = keep_close(calls_.row(read).first(head_words_), heads_.data(),
                                       {tile, std::min(tile + kTile, read)},
                                       limits[read - reads.begin], kept.data());
        for (const Index other : std::span(kept).first(count)) {
          if (linked.find(read) == linked.find(other) ||
              !matches(read, other, links.any_left_to_chance))
            continue;
          linked.join(read, other);
          links.pairs.emplace_back(read, other);
        }
      }
    }
    return links;
  }

 private:
  bool matches(Index a, Index b, bool& left_to_chance) const {
    const PairCounts counts = count_pair(calls_.row(a), calls_.row(b));
    if (counts.shared < std::max<Index>(options_.least_shared_sites, 1) ||
        static_cast<double>(counts.differing()) / static_cast<double>(counts.shared) >=
            options_.distance) {
      return false;
    }
    const bool convincing = !options_.chance_limit || surprise(counts) >= least_surprise_;
    left_to_chance = left_to_chance || !convincing;
    return convincing;
  }

  /// Minus the log of the hypergeometric chance of this many common modifications, if they are more
  /// than expected. So far out in the tail, the first term is nearly all of it.
  double surprise(const PairCounts& counts) const {
    if (counts.both * counts.shared <= counts.first * counts.second) return 0;
    const auto log_choose = [&](Index n, Index k) {
      return log_factorial_[n] - log_factorial_[k] - log_factorial_[n - k];
    };
    return log_choose(counts.shared, counts.second) - log_choose(counts.first, counts.both) -
           log_choose(counts.shared - counts.first, counts.second - counts.both);
  }

  const DuplicateOptions& options_;
  /// With the sites that vary most first.
  BinaryCalls calls_;
  Index head_words_;
  std::vector<Word> heads_;
  std::vector<double> log_factorial_;
  double least_surprise_ = 0;
};

}  // namespace

Duplicates find_duplicates(const BinaryCalls& calls, const DuplicateOptions& options,
                           Context& context) {
  constexpr Index kReadsPerJob = 512;
  if (calls.reads() == 0) return {};
  const PairSearch search(calls, options);
  Duplicates result{.typical_distance = search.typical_distance};
  DisjointSets components(calls.reads());
  OrderedQueue queue(context);
  for (Index begin = 0; begin < calls.reads(); begin += kReadsPerJob) {
    queue.submit([&, begin] {
      return [&, links = search.links_of({begin, std::min(begin + kReadsPerJob, calls.reads())})] {
        for (const auto& [a, b] : links.pairs) components.join(a, b);
        result.any_left_to_chance = result.any_left_to_chance || links.any_left_to_chance;
      };
    });
  }
  queue.drain();
  for (Index read = 0; read < calls.reads(); ++read)
    result.representative.push_back(components.find(read));
  return result;
}

}  // namespace adata::numeric
