#pragma once

#include "numeric/embedding/points.hpp"
#include "smf/model/experiment.hpp"

namespace adata::smf {

/// A point for each row, which is NaN for a read that was left out.
struct Embedding {
  numeric::Points components;
  numeric::Points layout;
};

/// What a file's history says of its embedding.
struct EmbeddingHistory {
  /// The recorded values stand as the fallbacks. It has `no_umap` unless an embedding was fitted.
  EmbeddingOptions options;
  /// PreprocessOptions::max_missing.
  double most_missing = 1;
};

/// For each row, the number of its cluster, or -1.
struct Clusters {
  std::vector<std::int32_t> numbers;
  Index count = 0;
};

struct SitePairResults {
  /// Sites x sites, computed as they are read.
  struct Matrices {
    CohortName cohort;
    Named<ArrayPtr> by_method;
    /// How many reads have calls at both sites.
    ArrayPtr reads;
  };

  /// For each reference strand that has any, the sites' positions on the contig.
  Named<std::vector<Index>> positions;
  std::vector<Matrices> cohorts;
};

/// For each lag from 0, a cohort's mean autocorrelation and the pairs of calls behind it.
struct LagCurve {
  std::vector<double> means;
  std::vector<Index> pairs;
};

struct RepeatLength {
  std::string sites;
  CohortName cohort;
  /// How many of its reads have one.
  Index reads = 0;
  double median = 0;
};

/// How the calls at one type of site are spaced.
struct Spacing {
  SiteType type;
  /// Rows x lags.
  ArrayPtr correlations;
  ArrayPtr pairs;
  /// For each row; NaN if it has none.
  std::vector<float> repeat_lengths;
  /// One of each for each cohort.
  std::vector<LagCurve> curves;
  std::vector<RepeatLength> medians;
};

struct SpatialResults {
  SitePairResults site_pairs;
  std::vector<Spacing> spacings;
  /// Nothing if the earlier one still holds.
  std::optional<Embedding> embedding;
  Clusters clusters;
};

}  // namespace adata::smf
