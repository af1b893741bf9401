#include "smf/report/molecules.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "smf/report/hmm_figures.hpp"
#include "smf/report/leaf_order.hpp"
#include "smf/report/numbers.hpp"

namespace adata::smf::figures {
namespace {

double share_in(std::uint8_t byte) {
  return byte == Track::kNoCall ? NAN : static_cast<double>(byte) / Track::kWhole;
}

/// Lines as coarse profiles, which tell where a molecule is open better than single calls do. A
/// stretch without calls takes the mean of the other lines.
numeric::Points coarse_profiles(const std::vector<std::uint8_t>& shares, Index width,
                                const std::vector<Index>& lines) {
  constexpr Index kStretches = 64;
  const Bins stretches({0, width}, kStretches);
  numeric::Points points(std::ssize(lines), stretches.count());
  for (Index k = 0; k < stretches.count(); ++k) {
    std::vector<Tally> tallies(lines.size());
    Tally all;
    for (std::size_t i = 0; i < lines.size(); ++i) {
      for (Index column = stretches[k].begin; column < stretches[k].end; ++column) {
        const std::uint8_t share = shares[lines[i] * width + column];
        if (share != Track::kNoCall) tallies[i] = {tallies[i].ones + share, tallies[i].calls + 1};
      }
      all = {all.ones + tallies[i].ones, all.calls + tallies[i].calls};
    }
    for (Index i = 0; i < points.count && all.calls > 0; ++i) {
      const Tally& tally = tallies[i].calls > 0 ? tallies[i] : all;
      points[i][k] = static_cast<float>(share_of(tally.ones, tally.calls));
    }
  }
  return points;
}

/// The lines of a panel from top to bottom.
struct Arrangement {
  std::vector<Index> lines;
  /// Whether they go by position, as most reads overlap too little to be compared.
  bool by_position = false;
  /// The label and the number of lines of each Leiden cluster.
  Json clusters = Json::array();
};

Arrangement arrange(const Plan& plan, const Panel& panel, const std::vector<std::uint8_t>& shares) {
  const Bins columns = plan.heatmap_columns(panel.cohort.group);
  Arrangement result;
  Index covered = 0;
  for (const Index row : panel.shown) covered += plan.reads[row].span.size();
  result.by_position = 4 * covered < columns.span.size() * std::ssize(panel.shown);
  if (result.by_position) {
    result.lines.resize(panel.shown.size());
    std::iota(result.lines.begin(), result.lines.end(), 0);
    std::ranges::stable_sort(result.lines, {},
                             [&](Index line) { return plan.reads[panel.shown[line]].span.begin; });
    return result;
  }

  // Shorter labels first, so that numbers come in order.
  std::map<std::pair<std::size_t, std::string>, std::vector<Index>> clusters;
  for (const Index row : panel.shown)
    clusters[{plan.clusters[row].size(), plan.clusters[row]}].push_back(plan.reads[row].line);
  for (const auto& [key, lines] : clusters) {
    for (const Index i : leaf_order(coarse_profiles(shares, columns.count(), lines)))
      result.lines.push_back(lines[i]);
    result.clusters.push_back({{"label", key.second}, {"lines", lines.size()}});
  }
  return result;
}

/// `colour` takes the position of a pixel before the lines are arranged.
template <class Colouring>
Pixels paint(const std::vector<Index>& lines, Index width, Colouring colour) {
  Pixels pixels;
  pixels.reserve(lines.size() * width);
  for (const Index line : lines) {
    for (Index column = 0; column < width; ++column)
      pixels.push_back(colour(line * width + column));
  }
  return pixels;
}

Json paint_shares(const Track& track, std::size_t panel, const std::vector<Index>& lines,
                  Index width) {
  const ColourScale scale = ColourScale::rising(track.ceiling);
  std::array<std::uint8_t, Track::kNoCall + 1> levels{};
  for (std::size_t byte = 0; byte < levels.size(); ++byte) levels[byte] = scale(share_in(byte));
  const std::vector<std::uint8_t>& shares = track.panels[panel].shares;
  return scale.describe(paint(lines, width, [&](Index at) { return levels[shares[at]]; }), width);
}

Json paint_footprints(const std::vector<std::uint8_t>& states, const Pixels& classes,
                      const std::vector<Index>& lines, Index width) {
  constexpr std::uint8_t kAccessible = 1;
  constexpr std::uint8_t kProtected = 2;
  std::vector<Colour> colours{0x0a2f66, 0xffffff};
  Json labels{"No call", "Accessible", "Protected, no size class"};
  for (const FootprintClass& kind : kFootprintClasses) {
    colours.push_back(kind.colour);
    labels.push_back(kind.label);
  }
  const auto colour = [&](Index at) -> std::uint8_t {
    if (states[at] == Track::kNoCall) return 0;
    if (2 * states[at] > Track::kWhole) return kAccessible;
    return kProtected + (classes.empty() ? 0 : classes[at]);
  };
  Json picture = describe_picture(paint(lines, width, colour), width, colours);
  picture["labels"] = labels;
  return picture;
}

Json describe_profile(const std::vector<Tally>& profile) {
  Json shares = Json::array();
  for (const Tally& tally : profile) shares.push_back(rounded(share_of(tally.ones, tally.calls)));
  return shares;
}

}  // namespace

Json describe_molecules(const Plan& plan, std::size_t panel, const Tracks& tracks,
                        const Pixels& classes) {
  const std::size_t group = plan.panels[panel].cohort.group;
  const Bins columns = plan.heatmap_columns(group);
  const Track& guide = tracks.states ? *tracks.states : tracks.calls.at(0);
  const Arrangement order = arrange(plan, plan.panels[panel], guide.panels[panel].shares);
  Json figure{{"columnStep", columns.step}, {"profileStep", plan.profile_points(group).step},
              {"reach", Bins::kReach},      {"byPosition", order.by_position},
              {"clusters", order.clusters}, {"calls", Json::array()}};
  for (const Track& track : tracks.calls) {
    figure["calls"].push_back(
        {{"sites", track.name},
         {"profile", describe_profile(track.panels[panel].profile)},
         {"picture", paint_shares(track, panel, order.lines, columns.count())}});
  }
  if (tracks.states) {
    // Wider columns than this would hold several features.
    constexpr Index kWidestForClasses = 50;
    const Track::Binned& states = tracks.states->panels[panel];
    figure["states"] = {
        {"profile", describe_profile(states.profile)},
        {"picture", columns.step <= kWidestForClasses
                        ? paint_footprints(states.shares, classes, order.lines, columns.count())
                        : paint_shares(*tracks.states, panel, order.lines, columns.count())}};
  }
  return figure;
}

}  // namespace adata::smf::figures
