#pragma once

#include <cmath>

#include "smf/model/footprints.hpp"
#include "smf/report/layers.hpp"

// The data of each figure, as page/data.ts describes them.
namespace adata::smf::figures {

/// Null unless finite.
inline Json rounded(double value, int decimals = 3) {
  const double unit = std::pow(10.0, decimals);
  return std::isfinite(value) ? Json(std::round(value * unit) / unit) : Json();
}

inline Json describe_place(const DrawnCohort& cohort) {
  return {{"sample", cohort.name.sample}, {"locus", cohort.locus}, {"strand", cohort.strand}};
}

// From obs alone.

struct Filter {
  std::string name;
  std::string label;
  /// A sentence that says which reads pass.
  std::string rule{};
  /// The column of obs that it judges, if it keeps the reads within bounds.
  std::string column{};
  Bounds bounds{};
};

/// The filters that were applied, in order.
struct Funnel {
  std::vector<Filter> filters;
  /// For each row, the position of the first filter that it fails, or their number.
  std::vector<std::size_t> lost_at;
};

Funnel read_funnel(const Page& page);

/// The reads at first, and those left after each filter in turn.
Json describe_funnel(const Page& page, const Funnel& funnel);

/// Of the measures that QC judges, for the reads used and for the others.
Json describe_histograms(const Page& page, const Funnel& funnel);

/// Counts, losses and medians for each sample, in the order of their names.
Json describe_samples(const Page& page, const Funnel& funnel);

/// What is told of a molecule that is chosen.
struct Facts {
  /// For each row.
  std::vector<std::string> names;
  /// By label, a value for each row.
  Named<std::vector<std::string>> texts;
  Named<std::vector<double>> numbers;
};

Facts read_facts(const Page& page, const Funnel& funnel);

// Along the reference.

/// Each one's axis, sequence, sites, coverage and peaks.
Json describe_loci(const Page& page, Task& task);

/// The sites of that stage with their occupancy, or null.
Json describe_motifs(const Page& page);

// From the spatial stage. Each is empty where the file lacks the data.

/// Gives each strand in `loci` the UMAP coordinates, clusters and samples of its reads.
void add_embeddings(const Page& page, Json& loci);

/// For each cohort, a curve for each site type, with neighbouring lags pooled.
std::vector<Json> describe_autocorrelations(const Page& page);

/// For each cohort, the median repeat length by site type.
std::vector<Json> describe_repeat_lengths(const Page& page);

/// The colours in a site-by-site heatmap.
inline constexpr int kPairLevels = 15;

/// For each cohort, such a heatmap for each method. Those of one method share their scale.
std::vector<Json> describe_site_pairs(const Page& page, Task& task);

// From the hmm stage, likewise.

/// What a panel draws of the unmerged footprints and accessible patches.
struct PanelFeatures {
  static constexpr Index kLongest = 500;

  /// For each shown read.
  std::vector<std::vector<Feature>> lines;
  /// For each of the two groups, how many that no read's end cuts short have each length. The last
  /// count is of those from kLongest on.
  std::array<std::vector<Index>, 2> lengths;
};

struct DrawnFeatures {
  /// What Feature::size_class counts in.
  Json classes = Json::array();
  std::vector<PanelFeatures> panels;
};

DrawnFeatures read_features(const Page& page, Task& task);

Json describe_sizes(const PanelFeatures& features);

struct ModelFigures {
  /// For each cohort, its fitted models.
  std::vector<Json> cohorts;
  /// What each model of lengths has learned. Many cohorts refer to one by its position.
  Json learned = Json::array();
};

ModelFigures describe_models(const Page& page);

/// A panel's profiles, and its molecules in the order of its heatmaps.
Json describe_panel(const Page& page, const Panel& panel, const PanelLayers& layers,
                    const PanelFeatures& features, const Facts& facts);

}  // namespace adata::smf::figures
