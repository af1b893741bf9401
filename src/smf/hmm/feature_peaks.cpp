#include "smf/hmm/feature_peaks.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "adata/ordered_queue.hpp"
#include "numeric/peaks.hpp"
#include "numeric/significance.hpp"
#include "smf/hmm/feature_views.hpp"
#include "smf/hmm/peak_support.hpp"

namespace adata::smf {
namespace {

struct PeakRule {
  std::string_view kind;
  Index window;
  numeric::PeakOptions options;
  Index width;
};

constexpr auto kPeakRules = std::to_array<PeakRule>({
    {"all_accessible_features", 50, {200, 0.1}, 200},
    {"all_accessible_features_merged", 50, {250, 0.05}, 250},
    {"small_accessible_patch", 40, {40, 0.1}, 30},
    {"mid_accessible_patch", 50, {100, 0.025}, 60},
    {"large_accessible_patch", 50, {100, 0.025}, 100},
    {"nucleosome_depleted_region", 50, {200, 0.025}, 200},
    {"putative_nucleosome", 20, {160, 0.025}, 147},
    {"small_bound_stretch", 10, {20, 0.01}, 20},
    {"medium_bound_stretch", 20, {40, 0.01}, 40},
    {"large_bound_stretch", 50, {250, 0.2}, 300},
});

struct PeakSearch {
  FeatureLayer layer;
  PeakRule rule;
};

std::vector<PeakSearch> peak_searches(const Annotation& annotation) {
  std::vector<PeakSearch> searches;
  for (const FeatureLayer& layer : feature_layers(annotation)) {
    if (const auto* rule = std::ranges::find(kPeakRules, layer.kind, &PeakRule::kind);
        rule != kPeakRules.end()) {
      searches.push_back({layer, *rule});
    } else if (layer.size_class && !layer.merged && layer.group != FeatureGroup::CpG) {
      // A class of the user's own.
      searches.push_back({layer, kPeakRules.front()});
    }
  }
  return searches;
}

/// How many intervals cover each position.
class Depths {
 public:
  explicit Depths(Index width) : changes_(width + 1) {}

  void add(Range offsets) {
    ++changes_[offsets.begin];
    --changes_[offsets.end];
  }

  std::vector<double> totals() const {
    std::vector<double> sums(changes_.size() - 1);
    std::partial_sum(changes_.begin(), changes_.end() - 1, sums.begin());
    return sums;
  }

 private:
  std::vector<std::int32_t> changes_;
};

struct SupportedPeak : Peak {
  const PeakSearch* search;
};

/// The stretch around a summit that stays above `level`, within the rule's width.
Range extent_of(const std::vector<double>& shares, Index summit, double level, Index width) {
  Range extent{summit, summit + 1};
  const Range most{std::max<Index>(summit - width / 2, 0),
                   std::min(summit + width / 2 + 1, std::ssize(shares))};
  while (extent.begin > most.begin && shares[extent.begin - 1] >= level) --extent.begin;
  while (extent.end < most.end && shares[extent.end] >= level) ++extent.end;
  return extent;
}

/// Enough reads make any ripple significant, so a peak must also be worth a look. A rare feature's
/// may be lower, if it multiplies the odds.
bool is_large(double share, double expected) {
  constexpr double kExcess = 0.2;
  constexpr double kOddsRatio = 3;
  const bool multiplies_odds = share * (1 - expected) >= kOddsRatio * expected * (1 - share);
  return share - expected >= (multiplies_odds ? kExcess / 2 : kExcess);
}

/// Summits in the share of reads with a feature that are well above its mean, and beyond chance.
std::vector<SupportedPeak> enriched_summits(const PeakSearch& search, std::vector<double> shares,
                                            const std::vector<double>& depths, double least_score) {
  const double expected =
      std::reduce(shares.begin(), shares.end()) / std::reduce(depths.begin(), depths.end());
  for (std::size_t at = 0; at < shares.size(); ++at) shares[at] /= std::max(depths[at], 1.0);
  std::vector<double> means = numeric::moving_average(shares, search.rule.window);
  // Equal heights are common, and rounding errors should not choose among them.
  for (double& mean : means) mean = std::nearbyint(mean * 1e12) / 1e12;

  std::vector<SupportedPeak> found;
  for (const numeric::Peak& summit : numeric::find_peaks(means, search.rule.options)) {
    const double share = std::min(summit.height, 1.0);
    const double depth = depths[summit.position];
    const double score = numeric::binomial_score(share * depth, depth, expected);
    if (score < least_score || !is_large(share, expected)) continue;
    const Range extent =
        extent_of(means, summit.position, (share + expected) / 2, search.rule.width);
    found.push_back({{search.layer.name,
                      0,
                      {},
                      summit.position,
                      extent,
                      summit.height,
                      summit.prominence,
                      static_cast<Index>(depth),
                      expected,
                      score},
                     &search});
  }
  return found;
}

/// `tries` is the number of such sets of rows that are searched, which raises the bar for each.
std::vector<SupportedPeak> peaks_among(const std::vector<Index>& rows, std::size_t tries,
                                       const Annotation& annotation, const ReadGroup& group,
                                       const std::vector<PeakSearch>& searches) {
  Depths reads(group.columns.size());
  std::vector<Depths> features(searches.size(), reads);
  for (const Index row : rows) {
    for (const Range part : annotation.access->parts(row)) reads.add(part);
    for (const Feature& one : annotation.features.of_rows({row, row + 1})) {
      for (std::size_t i = 0; i < searches.size(); ++i) {
        if (searches[i].layer.includes(one)) features[i].add(one.offsets());
      }
    }
  }
  const std::vector<double> depths = reads.totals();
  const auto covered = static_cast<double>(std::ssize(depths) - std::ranges::count(depths, 0));
  double tests = 1;
  for (const PeakSearch& search : searches)
    tests += covered / static_cast<double>(search.rule.window);
  // The highest of so many normal scores passes this about once in ten times.
  const double least_score = std::sqrt(2 * std::log(tests * static_cast<double>(tries)));

  std::vector<SupportedPeak> candidates;
  for (std::size_t i = 0; i < searches.size(); ++i) {
    std::ranges::copy(enriched_summits(searches[i], features[i].totals(), depths, least_score),
                      std::back_inserter(candidates));
  }
  std::vector<ClaimedStretch> claims;
  claims.reserve(candidates.size());
  for (const SupportedPeak& one : candidates)
    claims.push_back({one.offsets, one.search->layer.group == FeatureGroup::Accessible});
  const std::vector<bool> borne_out = calls_bear_out(claims, *annotation.access, rows, least_score);
  std::vector<SupportedPeak> peaks;
  for (std::size_t i = 0; i < candidates.size(); ++i) {
    if (borne_out[i]) peaks.push_back(candidates[i]);
  }
  return peaks;
}

/// A site that is open in one condition is diluted by the others, so each sample is searched too.
std::vector<SupportedPeak> peaks_of_group(const Annotation& annotation, const ReadGroup& group,
                                          const std::vector<std::string>& samples,
                                          const std::vector<PeakSearch>& searches) {
  constexpr std::size_t kLeastReads = 10;
  // A false difference between samples misleads more than a false peak in all of them.
  constexpr std::size_t kCaution = 100;
  std::vector<Index> rows = group.rows;
  std::erase_if(rows, [&](Index row) { return !annotation.access->is_decoded(row); });
  if (rows.empty()) return {};
  std::vector<SupportedPeak> peaks = peaks_among(rows, 1, annotation, group, searches);

  std::map<std::string, std::vector<Index>> by_sample;
  for (const Index row : rows) by_sample[samples[row]].push_back(row);
  const std::vector<SupportedPeak> shared = peaks;
  for (const auto& [sample, own] : by_sample) {
    if (own.size() < kLeastReads || own.size() == rows.size()) continue;
    for (SupportedPeak& peak :
         peaks_among(own, kCaution * by_sample.size(), annotation, group, searches)) {
      const auto is_the_same = [&](const SupportedPeak& other) {
        return other.search == peak.search && other.offsets.begin < peak.offsets.end &&
               peak.offsets.begin < other.offsets.end;
      };
      peak.sample = sample;
      if (std::ranges::none_of(shared, is_the_same)) peaks.push_back(std::move(peak));
    }
  }
  return peaks;
}

}  // namespace

std::vector<Peak> find_feature_peaks(const Annotation& annotation, Task& task) {
  const std::vector<PeakSearch> searches = peak_searches(annotation);
  const Experiment& experiment = annotation.experiment();
  std::vector<Peak> all;
  OrderedQueue queue(task);
  for (std::size_t i = 0; i < experiment.groups.size(); ++i) {
    queue.submit([&, i]() -> OrderedQueue::Finish {
      return
          [&, i,
           peaks = peaks_of_group(annotation, experiment.groups[i], experiment.samples, searches)] {
            for (const Peak& peak : peaks) all.emplace_back(peak).group = i;
          };
    });
  }
  queue.drain();
  return all;
}

}  // namespace adata::smf
