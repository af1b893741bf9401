#pragma once

#include <map>

#include "adata/dataset.hpp"
#include "smf/layout/sites.hpp"
#include "smf/model/experiment.hpp"

namespace adata::smf::figures {

/// A stretch in bins of one width. The last may be cut short.
struct Bins {
  static Bins at_most(Index count, Range span) {
    return {span, std::max<Index>(ceil_div(span.size(), count), 1)};
  }

  Index count() const { return ceil_div(span.size(), step); }
  Range operator[](Index i) const {
    return {span.begin + i * step, std::min(span.begin + (i + 1) * step, span.end)};
  }

  Range span;
  Index step;
};

/// The part of a range that lies in a window. If there is none, it is empty and still lies there.
inline Range clamped(Range range, Range window) {
  const Index begin = std::clamp(range.begin, window.begin, window.end);
  return {begin, std::clamp(range.end, begin, window.end)};
}

/// The strands of one block, which share an axis.
struct Locus {
  /// Positions in Experiment::groups.
  std::vector<std::size_t> groups;
  /// The offsets that are drawn.
  Range window;
};

/// A cohort with its positions in Page::loci, and in that locus's groups.
struct DrawnCohort : Cohort {
  std::size_t locus = 0;
  std::size_t strand = 0;
};

/// The reads of a cohort that have one haplotype, or none. The page pools panels as it is asked to.
struct Panel : DrawnCohort {
  std::string haplotype{};
  /// The rows that get a line in its heatmaps.
  std::vector<Index> shown{};
  /// Whether most of its reads overlap too little to be compared.
  bool by_position = false;
};

/// What the page shows, and how finely.
class Page {
 public:
  /// Without a region, that is the whole file. The file must outlive the page.
  Page(const Dataset& file, const std::string& region, Task& task);

  /// Only for the readers of layout/.
  const Dataset& dataset;
  /// Set for the sites stage.
  const std::optional<layout::StoredSites> motifs;
  /// Those that the region holds, as positions in StoredSites::sites.
  std::vector<std::size_t> chosen_motifs;

 private:
  const PreprocessedPtr source_;

 public:
  const Preprocessed& experiment = *source_;
  /// Those of the stages that made the file.
  const Options options;

  std::vector<Locus> loci;
  std::vector<DrawnCohort> cohorts;
  std::vector<Panel> panels;
  /// Pairs of a sample and a locus beyond the limit.
  Index omitted = 0;

  struct Place {
    /// Its position in `panels`, and in that panel's `shown`, or -1.
    Index panel = -1;
    Index line = -1;
  };
  /// For each row.
  std::vector<Place> places;
  /// For each row, its Leiden cluster, the state of its motif, or "".
  std::vector<std::string> clusters;

  /// A number of bins, which shrinks as cohorts multiply so that the page stays small.
  Index scaled(Index full) const;

  /// Those of its profiles, which are single bases unless the page is vast.
  Bins bins_of(std::size_t locus) const { return {loci[locus].window, step_}; }

  bool is_used(std::size_t row) const { return experiment.used[row] != 0; }

  /// Its position in `cohorts`.
  std::optional<std::size_t> find_cohort(const CohortName& name) const;

 private:
  void choose_loci(const std::string& region);
  /// For each row, whether the region has it.
  std::vector<bool> rows_in(const std::string& region);
  void choose_cohorts(const std::vector<bool>& is_wanted);
  void drop_unused_loci();
  void divide_into_panels();
  void choose_lines(Panel& panel) const;

  Index step_ = 1;
  std::map<CohortName, std::size_t> by_names_;
};

}  // namespace adata::smf::figures
