#pragma once

#include <cmath>

#include "smf/report/binned_calls.hpp"
#include "smf/report/picture.hpp"

// The data of each figure, as the page's script expects them.
namespace adata::smf::figures {

/// Null unless finite.
inline Json rounded(double value, int decimals = 3) {
  const double unit = std::pow(10.0, decimals);
  return std::isfinite(value) ? Json(std::round(value * unit) / unit) : Json();
}

// From obs alone.

/// The reads at first, and those left after each filter in turn.
Json describe_funnel(const Page& page);

/// Of the measures that QC judges, for the reads used and for the others.
Json describe_histograms(const Page& page);

/// Counts and medians for each sample, in the order of their names.
Json describe_samples(const Page& page);

/// The mean depth along a group's window, of all reads and of those used.
Json describe_coverage(const Page& page, std::size_t group);

// From the spatial stage. Each is empty where the file lacks the data.

/// Gives each group's entry in `references` the UMAP coordinates, clusters and samples of its
/// reads.
void add_embeddings(const Page& page, Json& references);

/// For each panel, a curve for each site type, with neighbouring lags pooled.
std::vector<Json> describe_autocorrelations(const Page& page);

/// For each panel, the median repeat length by site type.
std::vector<Json> describe_repeat_lengths(const Page& page);

/// A site-by-site heatmap for each method, on the scale of the reference.
Json describe_site_pairs(const Page& page, const Cohort& cohort);

// From the hmm stage, likewise.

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

struct ModelFigures {
  /// For each panel, its fitted models.
  std::vector<Json> panels;
  /// What each model of lengths has learned. Many panels refer to one by its position.
  Json learned = Json::array();
};

ModelFigures describe_models(const Page& page);

/// A panel's heatmaps of calls and of footprints, with one order of lines and a profile each.
/// `classes` is PanelFeatures::classes.
Json describe_molecules(const Page& page, std::size_t panel, const BinnedLayers& layers,
                        const Pixels& classes);

}  // namespace adata::smf::figures
