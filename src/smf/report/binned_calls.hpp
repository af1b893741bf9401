#pragma once

#include "numeric/tally.hpp"
#include "smf/report/page.hpp"

namespace adata::smf::figures {

using numeric::Tally;

/// One kind of binary call along the reference, binned for every panel.
struct BinnedCalls {
  /// A share is kept in a byte, in steps of 1 / kWhole.
  static constexpr std::uint8_t kWhole = 250;
  static constexpr std::uint8_t kNoCall = 255;

  struct OfPanel {
    /// The shown reads x the heatmap's columns.
    std::vector<std::uint8_t> shares;
    /// For each point of the profile, over all the cohort's reads.
    std::vector<Tally> profile;
  };

  std::string name;
  std::vector<OfPanel> panels;
  /// The share, in tenths, that 99% of all pixels stay within. Wide bins never come near 1.
  double ceiling = 1;
};

struct BinnedLayers {
  /// Modified or not, for each target site type.
  std::vector<BinnedCalls> calls;
  /// Accessible or not, at every base.
  std::optional<BinnedCalls> states;
};

/// Reads each layer once, keeping only what is drawn.
BinnedLayers bin_layers(const Page& page, Task& task);

}  // namespace adata::smf::figures
