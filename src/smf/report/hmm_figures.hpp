#pragma once

#include "smf/report/page.hpp"
#include "smf/report/picture.hpp"

namespace adata::smf::figures {

struct FootprintClass {
  std::string_view name;
  const char* label;
  Colour colour;
};

inline constexpr auto kFootprintClasses = std::to_array<FootprintClass>({
    {"small_bound_stretch", "Small footprint", 0xc2410c},
    {"medium_bound_stretch", "Medium footprint", 0xf0a830},
    {"putative_nucleosome", "Nucleosome", 0xc3def2},
    {"large_bound_stretch", "Large footprint", 0x74aed8},
});

/// What a panel draws of the features: those unmerged that no read's end cuts short.
struct PanelFeatures {
  static constexpr Index kLongest = 500;

  /// For each pixel of the heatmap, 1 + the position in kFootprintClasses of the footprint at its
  /// middle, or 0. Empty without features.
  Pixels classes;
  /// For footprints and accessible patches, how many have each length. The last count is of those
  /// from kLongest on.
  std::array<std::vector<Index>, 2> lengths;
};

std::vector<PanelFeatures> read_features(const Page& page, Task& task);

Json describe_sizes(const PanelFeatures& features);

/// For each panel, its fitted models.
std::vector<Json> describe_models(const Page& page);

}  // namespace adata::smf::figures
