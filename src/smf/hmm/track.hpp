#pragma once

#include "numeric/hmm/hmm.hpp"
#include "smf/experiment.hpp"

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

  /// Without two states to tell apart, a cohort is not decoded.
  bool has_states() const { return fitted_to != "nothing"; }
};

/// The calls that one kind of model reads: the enzyme's, or the cell's own at CpG.
class Track {
 public:
  /// `gaps` are each row's unsequenced offsets.
  Track(const Experiment& experiment, const std::vector<Cohort>& cohorts,
        std::vector<SiteType> types, std::vector<Range> gaps, Task& task);
  Track(const Track&) = delete;
  Track& operator=(const Track&) = delete;

  /// One for each of a model's emissions.
  const std::vector<SiteType>& types() const { return types_; }

  /// The site type, or "Combined".
  std::string label() const;

  numeric::HmmRead read(Index row) const;

  /// Those of the rows that have a call, in the order that fitting likes.
  std::vector<numeric::HmmRead> reads(std::vector<Index> rows) const;

  /// Offsets in a row's block, from its first call to its last. Empty unless it is in a cohort.
  Range span(Index row) const { return spans_[row]; }
  Index reads_with_calls() const;

  /// Whether a row has a span, and a model with states.
  bool is_decoded(Index row) const;

  /// The parts of a row's span that were sequenced: one, or two for mates with a gap between them.
  std::vector<Range> parts(Index row) const;

  /// The same if the row is decoded, and otherwise none.
  std::vector<Range> decoded_parts(Index row) const;

  /// The decoded rows among these, and their cases.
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
  std::vector<Range> gaps_;
};

using TrackPtr = std::shared_ptr<const Track>;

}  // namespace adata::smf
