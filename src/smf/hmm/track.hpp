#pragma once

#include "adata/numeric/hmm.hpp"
#include "adata/smf/experiment.hpp"

namespace adata::smf {

/// The model that one cohort is decoded with, and where it came from.
struct CohortModel {
  numeric::HmmModel model;
  /// As uns.hmm_models says it: "sample", "reference strand", "all reads", "stored" or "nothing".
  std::string fitted_to;
  bool pooled = false;
  /// How many it was fitted to.
  Index reads = 0;
  std::vector<double> log_likelihoods;
};

/// The calls that one kind of model reads: the enzyme's, or the cell's own at CpG.
class Track {
 public:
  Track(const Experiment& experiment, const std::vector<Cohort>& cohorts,
        std::vector<SiteType> types, Context& context);
  Track(const Track&) = delete;
  Track& operator=(const Track&) = delete;

  /// One for each of a model's emissions.
  const std::vector<SiteType>& types() const { return types_; }

  /// The site type, or "Combined".
  std::string label() const;

  numeric::HmmRead read(Index row) const;

  /// Offsets in a row's block, from its first call to its last. Empty unless it is in a cohort.
  Range span(Index row) const { return spans_[row]; }
  Index reads_with_calls() const;

  /// The rows among these with a span, and their cases.
  struct Cases {
    std::vector<Index> rows;
    std::vector<numeric::HmmCase> cases;
  };
  Cases cases(Range rows) const;

  /// One for each cohort.
  std::vector<CohortModel> models;

 private:
  std::vector<SiteType> types_;
  std::vector<std::pair<std::size_t, Index>> places_;
  std::vector<numeric::HmmSites> sites_;
  std::vector<numeric::BinaryCalls> calls_;
  std::vector<std::size_t> cohort_of_row_;
  std::vector<Range> spans_;
};

using TrackPtr = std::shared_ptr<const Track>;

}  // namespace adata::smf
