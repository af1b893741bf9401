#pragma once

#include <map>

#include "adata/dataset.hpp"
#include "smf/model/experiment.hpp"

namespace adata::smf::figures {

/// A stretch in bins of one width. The last may be cut short.
struct Bins {
  Bins(Range stretch, Index most) : span(stretch), step(ceil_div(stretch.size(), most)) {}

  Index count() const { return ceil_div(span.size(), step); }
  Range operator[](Index i) const {
    return {span.begin + i * step, std::min(span.begin + (i + 1) * step, span.end)};
  }

  /// For each bin, its part of the ascending `sites`. A bin without any gets the nearest one within
  /// kReach of its middle, so that sparse sites draw as bands and not as specks.
  std::vector<Range> members(const std::vector<Index>& sites) const;
  static constexpr Index kReach = 40;

  Range span;
  Index step;
};

/// A cohort that is drawn.
struct Panel {
  Cohort cohort;
  /// The rows that get a line in its heatmaps.
  std::vector<Index> shown;
};

/// What the page shows, and how finely.
class Page {
 public:
  /// Both must outlive it.
  Page(const Dataset& file, const Preprocessed& source);

  /// Only for the readers of layout/.
  const Dataset& dataset;
  const Preprocessed& experiment;
  std::vector<Panel> panels;
  /// Cohorts beyond the limit.
  Index omitted = 0;
  /// For each group, the offsets that are drawn.
  std::vector<Range> windows;

  struct Place {
    /// Its position in `panels`, and in that panel's `shown`, or -1.
    Index panel = -1;
    Index line = -1;
  };
  /// For each row.
  std::vector<Place> places;
  /// For each row, its Leiden cluster or "".
  std::vector<std::string> clusters;

  /// A length in pixels or points, which shrinks as panels multiply so that the page stays small.
  Index scaled(Index full) const;

  Bins heatmap_columns(std::size_t group) const { return {windows[group], scaled(1000)}; }
  Bins profile_points(std::size_t group) const { return {windows[group], scaled(400)}; }

  bool is_used(std::size_t row) const { return experiment.used[row] != 0; }

  std::optional<std::size_t> find_panel(const CohortName& name) const;

 private:
  void choose_panels();

  double detail_ = 1;
  std::map<CohortName, std::size_t> by_names_;
};

}  // namespace adata::smf::figures
