#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "numeric/peaks.hpp"
#include "numeric/significance.hpp"
#include "smf/hmm/feature_views.hpp"
#include "smf/hmm/peaks.hpp"
#include "smf/model/in_parallel.hpp"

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

/// For each offset, how many of some reads cover it, and how many have each search's feature there.
struct Coverage {
  Coverage(const std::vector<Index>& rows, const Annotation& annotation,
           const std::vector<PeakSearch>& searches)
      : reads(annotation.experiment().group_of(rows.front()).columns.size()),
        features(searches.size(), reads) {
    const auto add = [](std::vector<std::int32_t>& changes, Range offsets) {
      ++changes[offsets.begin];
      if (offsets.end < std::ssize(changes)) --changes[offsets.end];
    };
    for (const Index row : rows) {
      for (const Range part : annotation.access->parts(row)) add(reads, part);
      for (const Feature& one : annotation.features.of_rows({row, row + 1})) {
        for (std::size_t i = 0; i < searches.size(); ++i) {
          if (searches[i].layer.includes(one)) add(features[i], one.offsets());
        }
      }
    }
    std::partial_sum(reads.begin(), reads.end(), reads.begin());
    for (auto& changes : features)
      std::partial_sum(changes.begin(), changes.end(), changes.begin());
  }

  /// The mean of both over a peak.
  numeric::Tally at(const CandidatePeak& peak) const {
    const auto mean = [&](const std::vector<std::int32_t>& counts) {
      return std::accumulate(counts.begin() + peak.offsets.begin, counts.begin() + peak.offsets.end,
                             0.0) /
             static_cast<double>(peak.offsets.size());
    };
    return {mean(features[peak.search]), mean(reads)};
  }

  std::vector<std::int32_t> reads;
  std::vector<std::vector<std::int32_t>> features;
};

/// The stretch around a summit that stays above `level`, within the rule's width.
Range extent_of(const std::vector<double>& shares, Index summit, double level, Index width) {
  Range extent{summit, summit + 1};
  const Range most{std::max<Index>(summit - width / 2, 0),
                   std::min(summit - width / 2 + width, std::ssize(shares))};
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

/// The highest of so many normal scores passes this about once in ten times.
double bar_for(double tests) { return std::sqrt(2 * std::log(tests)); }

/// Adds the summits in the share of reads with a feature that are well above its mean, and beyond
/// chance.
void add_summits(const std::vector<PeakSearch>& searches, std::size_t i, const Coverage& coverage,
                 double least_score, std::vector<CandidatePeak>& found) {
  const auto& [layer, rule] = searches[i];
  const std::vector<std::int32_t>& depths = coverage.reads;
  std::vector<double> shares(coverage.features[i].begin(), coverage.features[i].end());
  const double expected = std::reduce(shares.begin(), shares.end()) /
                          std::accumulate(depths.begin(), depths.end(), 0.0);
  for (std::size_t at = 0; at < shares.size(); ++at) shares[at] /= std::max(depths[at], 1);
  std::vector<double> means = numeric::moving_average(shares, rule.window);
  // Equal heights are common, and rounding errors should not choose among them.
  for (double& mean : means) mean = std::nearbyint(mean * 1e12) / 1e12;

  for (const auto [summit, height, prominence] : numeric::find_peaks(means, rule.options)) {
    const double share = std::min(height, 1.0);
    const std::int32_t depth = depths[summit];
    const double score = numeric::binomial_score(share * depth, depth, expected);
    if (score < least_score || !is_large(share, expected)) continue;
    const Range extent = extent_of(means, summit, (share + expected) / 2, rule.width);
    const Peak peak{layer.name, 0, {}, summit, extent, height, prominence, depth, expected, score};
    found.push_back({peak, i, layer.group == FeatureGroup::Accessible});
  }
}

/// `tries` is the number of such sets of rows that are searched, which raises the bar for each.
std::vector<CandidatePeak> peaks_among(const std::vector<Index>& rows, const Coverage& coverage,
                                       double tries, const Mark& mark,
                                       const std::vector<PeakSearch>& searches) {
  const Index covered = std::ssize(coverage.reads) - std::ranges::count(coverage.reads, 0);
  double tests = 1;
  for (const PeakSearch& search : searches)
    tests += static_cast<double>(covered) / static_cast<double>(search.rule.window);
  const double least_score = bar_for(tests * tries);
  std::vector<CandidatePeak> candidates;
  for (std::size_t i = 0; i < searches.size(); ++i)
    add_summits(searches, i, coverage, least_score, candidates);
  return borne_out(candidates, mark, rows, least_score);
}

/// By how many standard deviations some of `all` reads have a feature more often than the others.
/// This is the G-test.
double lead_over_others(numeric::Tally own, numeric::Tally all) {
  const auto score = [&](numeric::Tally part) {
    return numeric::binomial_score(part.ones, part.calls, all.share());
  };
  return std::copysign(std::hypot(score(own), score(all - own)), score(own));
}

/// A site that is open in one condition is diluted by the others, so each sample is searched too.
std::vector<Peak> peaks_of_group(const Annotation& annotation, std::size_t group,
                                 const std::vector<PeakSearch>& searches) {
  constexpr std::size_t kLeastReads = 10;
  // A false difference between samples misleads more than a false peak in all of them.
  constexpr double kCaution = 100;
  const Mark& mark = *annotation.access;
  std::vector<Index> rows = mark.experiment().groups[group].rows;
  std::erase_if(rows, [&](Index row) { return !mark.is_decoded(row); });
  if (rows.empty()) return {};
  const Coverage all(rows, annotation, searches);
  const std::vector<CandidatePeak> shared = peaks_among(rows, all, 1, mark, searches);
  std::vector<Peak> peaks(shared.begin(), shared.end());

  std::map<std::string, std::vector<Index>> by_sample;
  for (const Index row : rows) by_sample[mark.experiment().samples[row]].push_back(row);
  const double tries = kCaution * static_cast<double>(by_sample.size());
  for (const auto& [sample, own_rows] : by_sample) {
    if (own_rows.size() < kLeastReads || own_rows.size() == rows.size()) continue;
    const Coverage own(own_rows, annotation, searches);
    for (const CandidatePeak& peak : peaks_among(own_rows, own, tries, mark, searches)) {
      const auto is_the_same = [&](const CandidatePeak& other) {
        return other.search == peak.search && other.offsets.begin < peak.offsets.end &&
               peak.offsets.begin < other.offsets.end;
      };
      // On a plateau that all samples share, one's summit can miss the joint peak by chance.
      if (std::ranges::none_of(shared, is_the_same) &&
          lead_over_others(own.at(peak), all.at(peak)) >= bar_for(tries))
        peaks.emplace_back(peak).sample = sample;
    }
  }
  for (Peak& peak : peaks) peak.group = group;
  return peaks;
}

}  // namespace

std::vector<Peak> find_feature_peaks(const Annotation& annotation, Task& task) {
  const std::vector<PeakSearch> searches = peak_searches(annotation);
  std::vector<Peak> all;
  in_parallel(
      annotation.experiment().groups.size(), task,
      [&](std::size_t group) { return peaks_of_group(annotation, group, searches); },
      [&](const std::vector<Peak>& peaks) { all.insert(all.end(), peaks.begin(), peaks.end()); });
  return all;
}

}  // namespace adata::smf
