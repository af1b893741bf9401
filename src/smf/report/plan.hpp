#pragma once

#include <map>

#include "smf/experiment.hpp"

namespace adata::smf::figures {

/// A stretch of a contig in bins of one width. The last may be cut short.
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
class Plan {
 public:
  Plan(Experiment source, Task& task);

  Experiment experiment;
  /// Whether QC has run. Until then every read is used.
  bool filtered;
  std::vector<SiteType> targets;
  std::vector<Panel> panels;
  /// Cohorts beyond the limit.
  Index omitted = 0;
  /// For each group, the positions that its reads cover.
  std::vector<Range> windows;

  struct Read {
    Range span;
    /// The positions in it that lie between its mates.
    Range gap;
    bool used = false;
    /// Its position in `panels`, and in that panel's `shown`, or -1.
    Index panel = -1;
    Index line = -1;
  };
  std::vector<Read> reads;
  /// For each row, its sample as cohorts name it, and its Leiden cluster or "".
  std::vector<std::string> samples;
  std::vector<std::string> clusters;

  /// A length in pixels or points, which shrinks as panels multiply so that the page stays small.
  Index scaled(Index full) const;

  Bins heatmap_columns(std::size_t group) const { return {windows[group], scaled(1000)}; }
  Bins profile_points(std::size_t group) const { return {windows[group], scaled(400)}; }

  bool has(const std::string& column) const {
    return experiment.dataset.obs.columns.contains(column);
  }

  std::optional<std::size_t> find_panel(const std::string& sample,
                                        const std::string& reference_strand) const;

 private:
  void locate_reads(Task& task);
  void choose_panels();

  double detail_ = 1;
  std::map<std::pair<std::string, std::string>, std::size_t> by_names_;
};

}  // namespace adata::smf::figures
