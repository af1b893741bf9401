#pragma once

#include "adata/element.hpp"
#include "numeric/occupancy/association.hpp"
#include "numeric/occupancy/mixture.hpp"
#include "numeric/tally.hpp"
#include "smf/input/regions.hpp"
#include "smf/model/sites.hpp"

// Molecules at motifs. Here a *site* is one line of the BED file.
namespace adata::smf {

/// A motif at a nucleosome's edge counts as open.
enum class SiteState : std::int8_t { Bound, Open, Nucleosome, Unknown };
inline constexpr std::array<std::string_view, 4> kSiteStateNames{"bound", "open", "nucleosome",
                                                                 "unknown"};

struct Site : Motif {
  /// No other site has it.
  std::string id;
  /// The base at offset 0.
  Index middle = 0;
  /// The bases at which a molecule's state is judged.
  Range judged{};

  const std::string& name_or_place() const { return name.empty() ? label : name; }
};

/// One molecule at one site.
struct SiteRow {
  std::int32_t site;
  /// Its positions in SiteMolecules::names and SiteMolecules::labels.
  std::int32_t molecule;
  std::int32_t origin;
  /// Those of its MotifEvidence.
  std::int32_t calls;
  numeric::ByMotifState likelihoods;
  /// Of the stretch between nucleosomes that holds the motif's middle, or 0.
  std::int32_t patch_length;
  Strand strand;
  SiteState state = SiteState::Unknown;
  float bound_probability = NAN;
  float open_probability = NAN;

  /// Whether it has enough calls to count towards its site's shares.
  bool is_judged() const { return !std::isnan(bound_probability); }
  bool is_known() const { return state != SiteState::Unknown; }
  bool is_bound() const { return state == SiteState::Bound; }
  bool is_accessible() const { return state <= SiteState::Open; }
};

struct SiteMolecules {
  std::vector<Site> sites;
  Index flank = 0;
  /// By site, and then by molecule. `first_rows` has one more than there are sites.
  std::vector<SiteRow> rows;
  std::vector<Index> first_rows;
  std::vector<std::string> names;
  Table labels;
  /// Rows x offsets: float32 as a stage's X, and int8 as HmmResults::states.
  ArrayPtr calls;
  ArrayPtr states;
  /// For each offset, over all rows.
  std::vector<numeric::Tally> accessible;
  std::vector<numeric::Tally> modified;

  std::span<const SiteRow> rows_at(std::size_t site) const {
    return std::span(rows).subspan(first_rows[site], first_rows[site + 1] - first_rows[site]);
  }
};

struct ShareEstimate {
  double share = NAN;
  double low = NAN;
  double high = NAN;
};

/// Of some molecules at one site.
struct Occupancy {
  std::size_t site;
  /// Its position in SiteResults::samples, unless they are all of the site's.
  std::size_t sample = 0;
  /// By SiteState.
  std::array<Index, 4> molecules{};
  /// The shares that are bound, and that are bound or open.
  ShareEstimate bound{};
  ShareEstimate accessible{};
};

enum class SiteMeasure { Accessibility, Occupancy, OccupancyIfDepleted };
inline constexpr std::array<std::string_view, 3> kSiteMeasureNames{"accessibility", "occupancy",
                                                                   "occupancy_if_depleted"};

struct SiteTest {
  std::size_t site;
  SiteMeasure measure;
  double p_value = NAN;
  double q_value = NAN;
};

/// `site` is the one that comes first on the contig.
struct SitePair : SiteTest {
  std::size_t second_site;
  numeric::Contingency molecules;
  double expected;
  double odds_ratio;
};

struct SiteDifference : SiteTest {
  /// For each of the two groups, its molecules with a state, and its share.
  std::array<Index, 2> molecules;
  std::array<double, 2> shares;
};

struct SiteResults {
  std::vector<Occupancy> by_site;
  std::vector<std::string> samples;
  std::vector<Occupancy> by_sample;
  std::vector<SitePair> pairs;
  /// Both are empty unless two groups were compared.
  std::vector<std::string> compared;
  std::vector<SiteDifference> differences;
};

}  // namespace adata::smf
