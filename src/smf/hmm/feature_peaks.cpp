#include "adata/smf/hmm/feature_peaks.hpp"

#include <algorithm>
#include <numeric>

#include "adata/base/ordered_queue.hpp"
#include "adata/model/array_views.hpp"
#include "adata/numeric/peaks.hpp"
#include "adata/smf/hmm/feature_views.hpp"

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

/// For each search, the peaks in the share of a group's reads that have the feature.
std::vector<std::vector<numeric::Peak>> peaks_of_group(const Annotation& annotation,
                                                       const ReadGroup& group,
                                                       const std::vector<PeakSearch>& searches) {
  Depths reads(group.columns.size());
  std::vector<Depths> features(searches.size(), reads);
  for (const Index row : group.rows) {
    for (const Range part : annotation.access->decoded_parts(row)) reads.add(part);
    for (const ReadInterval& one : annotation.features.of_rows({row, row + 1})) {
      for (std::size_t i = 0; i < searches.size(); ++i) {
        if (searches[i].layer.includes(one, annotation.sets)) features[i].add({one.begin, one.end});
      }
    }
  }
  const std::vector<double> depth = reads.totals();
  std::vector<std::vector<numeric::Peak>> peaks;
  for (std::size_t i = 0; i < searches.size(); ++i) {
    std::vector<double> shares = features[i].totals();
    for (std::size_t at = 0; at < shares.size(); ++at) shares[at] /= std::max(depth[at], 1.0);
    const PeakRule& rule = searches[i].rule;
    std::vector<double> means = numeric::moving_average(shares, rule.window);
    // Equal heights are common, and rounding errors should not choose among them.
    for (double& mean : means) mean = std::nearbyint(mean * 1e12) / 1e12;
    peaks.push_back(numeric::find_peaks(means, rule.options));
  }
  return peaks;
}

struct PeakList {
  std::vector<std::uint8_t> covered;
  std::vector<std::string> layers, strands, contigs;
  std::vector<Index> centres, starts, ends;
  std::vector<double> heights, prominences;

  void add(const ReadGroup& group, const PeakSearch& search, const numeric::Peak& peak) {
    const Index begin = std::max<Index>(peak.position - search.rule.width / 2, 0);
    const Index end = std::min(peak.position + search.rule.width / 2 + 1, group.columns.size());
    std::fill_n(covered.begin() + group.columns.begin + begin, end - begin, 1);
    layers.push_back(search.layer.name);
    strands.push_back(group.name);
    contigs.push_back(group.contig);
    centres.push_back(group.first_position + peak.position);
    starts.push_back(group.first_position + begin);
    ends.push_back(group.first_position + end);
    heights.push_back(peak.height);
    prominences.push_back(peak.prominence);
  }

  Table table() const {
    return {.index = positions_as_names(std::ssize(layers)),
            .columns = {{"layer", text_list(layers)},
                        {"reference_strand", text_list(strands)},
                        {"contig", text_list(contigs)},
                        {"centre", in_memory(Values::of(DType::Int64, centres))},
                        {"start", in_memory(Values::of(DType::Int64, starts))},
                        {"end", in_memory(Values::of(DType::Int64, ends))},
                        {"height", in_memory(Values::of(DType::Float64, heights))},
                        {"prominence", in_memory(Values::of(DType::Float64, prominences))}}};
  }
};

}  // namespace

void add_peaks(const Annotation& annotation, Experiment& experiment, Context& context) {
  const std::vector<PeakSearch> searches = peak_searches(annotation);
  PeakList list{std::vector<std::uint8_t>(experiment.dataset.var.length())};
  OrderedQueue queue(context);
  for (const ReadGroup& group : experiment.groups) {
    queue.submit([&]() -> OrderedQueue::Finish {
      return [&, peaks = peaks_of_group(annotation, group, searches)] {
        for (std::size_t i = 0; i < peaks.size(); ++i) {
          for (const numeric::Peak& peak : peaks[i]) list.add(group, searches[i], peak);
        }
      };
    });
  }
  queue.drain();
  context.report().count("peaks", std::ssize(list.layers));
  experiment.dataset.uns.set("hmm_peaks", list.table());
  experiment.dataset.var.columns.set("is_in_any_peak",
                                     in_memory(Values::of(DType::Bool, list.covered)));
}

}  // namespace adata::smf
