#pragma once

#include "smf/report/packing.hpp"
#include "smf/report/page.hpp"

namespace adata::smf::figures {

/// What one panel keeps of one kind of binary value: calls at sites, or states at bases.
struct PanelLayer {
  /// The parts of a locus in which its molecules are compared.
  static constexpr Index kStretches = 64;

  /// For each of the locus's bins, over all the panel's reads.
  std::vector<std::int32_t> ones;
  std::vector<std::int32_t> known;

  struct Line {
    /// For each site in its span: 0 for no value, 1 for no and 2 for yes.
    Runs values;
    /// The share of yes in each stretch, or NaN.
    std::vector<float> shares;
  };
  /// For each shown read.
  std::vector<Line> lines;
};

/// Each is for one panel.
struct PanelLayers {
  /// Modified or not, for each target site type.
  std::vector<PanelLayer> calls;
  /// Accessible or not.
  std::optional<PanelLayer> states;
  /// For each shown read and base, 1 + twenty times the posterior, or 0. Empty if the file has
  /// none.
  std::vector<Runs> posteriors;
};

/// For each offset of a group's block, 1 at a site of the type.
std::vector<std::uint8_t> site_mask(const ReadGroup& group, SiteType type);

/// Reads each layer once, keeping only what is drawn.
std::vector<PanelLayers> read_layers(const Page& page, Task& task);

}  // namespace adata::smf::figures
