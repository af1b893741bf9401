#include <algorithm>
#include <cmath>
#include <numeric>

#include "smf/report/figures.hpp"
#include "smf/report/leaf_order.hpp"

namespace adata::smf::figures {
namespace {

double share_in(std::uint8_t byte) {
  return byte == BinnedCalls::kNoCall ? NAN : static_cast<double>(byte) / BinnedCalls::kWhole;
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
        if (share != BinnedCalls::kNoCall) tallies[i] += {static_cast<double>(share), 1};
      }
      all += tallies[i];
    }
    for (Index i = 0; i < points.count && all.calls > 0; ++i)
      points[i][k] = static_cast<float>((tallies[i].calls > 0 ? tallies[i] : all).share());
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

Arrangement arrange(const Page& page, const Panel& panel, const std::vector<std::uint8_t>& shares) {
  const Bins columns = page.heatmap_columns(panel.cohort.group);
  Arrangement result;
  Index covered = 0;
  for (const Index row : panel.shown) covered += page.experiment.reads[row].span.size();
  result.by_position = 4 * covered < columns.span.size() * std::ssize(panel.shown);
  if (result.by_position) {
    result.lines.resize(panel.shown.size());
    std::iota(result.lines.begin(), result.lines.end(), 0);
    std::ranges::stable_sort(result.lines, {}, [&](Index line) {
      return page.experiment.reads[panel.shown[line]].span.begin;
    });
    return result;
  }

  // Shorter labels first, so that numbers come in order.
  std::map<std::pair<std::size_t, std::string>, std::vector<Index>> clusters;
  for (const Index row : panel.shown)
    clusters[{page.clusters[row].size(), page.clusters[row]}].push_back(page.places[row].line);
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

Json paint_shares(const BinnedCalls& binned, std::size_t panel, const std::vector<Index>& lines,
                  Index width) {
  const ColourScale scale = ColourScale::rising(binned.ceiling);
  std::array<std::uint8_t, BinnedCalls::kNoCall + 1> levels{};
  for (std::size_t byte = 0; byte < levels.size(); ++byte) levels[byte] = scale(share_in(byte));
  const std::vector<std::uint8_t>& shares = binned.panels[panel].shares;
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
    if (states[at] == BinnedCalls::kNoCall) return 0;
    if (2 * states[at] > BinnedCalls::kWhole) return kAccessible;
    return kProtected + (classes.empty() ? 0 : classes[at]);
  };
  Json picture = describe_picture(paint(lines, width, colour), width, colours);
  picture["labels"] = labels;
  return picture;
}

Json describe_profile(const std::vector<Tally>& profile) {
  Json shares = Json::array();
  for (const Tally& tally : profile) shares.push_back(rounded(tally.share()));
  return shares;
}

}  // namespace

Json describe_molecules(const Page& page, std::size_t panel, const BinnedLayers& layers,
                        const Pixels& classes) {
  const std::size_t group = page.panels[panel].cohort.group;
  const Bins columns = page.heatmap_columns(group);
  const BinnedCalls& guide = layers.states ? *layers.states : layers.calls.at(0);
  const Arrangement order = arrange(page, page.panels[panel], guide.panels[panel].shares);
  Json figure{{"columnStep", columns.step}, {"profileStep", page.profile_points(group).step},
              {"reach", Bins::kReach},      {"byPosition", order.by_position},
              {"clusters", order.clusters}, {"calls", Json::array()}};
  for (const BinnedCalls& binned : layers.calls) {
    figure["calls"].push_back(
        {{"sites", binned.name},
         {"profile", describe_profile(binned.panels[panel].profile)},
         {"picture", paint_shares(binned, panel, order.lines, columns.count())}});
  }
  if (layers.states) {
    // Wider columns than this would hold several features.
    constexpr Index kWidestForClasses = 50;
    const BinnedCalls::OfPanel& states = layers.states->panels[panel];
    figure["states"] = {
        {"profile", describe_profile(states.profile)},
        {"picture", columns.step <= kWidestForClasses
                        ? paint_footprints(states.shares, classes, order.lines, columns.count())
                        : paint_shares(*layers.states, panel, order.lines, columns.count())}};
  }
  return figure;
}

}  // namespace adata::smf::figures
