#include <algorithm>
#include <cmath>
#include <numeric>

#include "numeric/significance.hpp"
#include "smf/hmm/peaks.hpp"

namespace adata::smf {
namespace {

using numeric::Tally;

/// A stretch and its flanks, each as wide as it is, in sites.
struct Neighbourhood {
  Range inside;
  Range with_flanks;
};

/// The share modified in a stretch less that in some reference, paired within each read.
class PairedShares {
 public:
  void add(Tally inside, Tally reference) {
    if (inside.calls == 0 || reference.calls == 0) return;
    const double difference = inside.share() - reference.share();
    ++reads_;
    sum_ += difference;
    squares_ += difference * difference;
    reference_level_ += reference.share();
    per_site_ += 1 / inside.calls + 1 / reference.calls;
  }

  /// `site_spread` is how much sites differ for no reason but the enzyme's likes, as a share of
  /// their level. No number of reads averages that away.
  bool differs(bool upwards, double least_score, double site_spread) const {
    constexpr double kLeastSiteScore = 3;
    constexpr double kLeastVariance = 1e-6;
    if (reads_ < 3) return false;
    const double mean = sum_ / reads_;
    const double lead = upwards ? mean : -mean;
    const double variance = std::max((squares_ - sum_ * mean) / (reads_ - 1), kLeastVariance);
    const double site_error =
        site_spread * reference_level_ / reads_ * std::sqrt(per_site_ / reads_);
    return lead > kLeastSiteScore * site_error &&
           numeric::score_of_t(lead / std::sqrt(variance / reads_), reads_ - 1) >= least_score;
  }

 private:
  double reads_ = 0;
  double sum_ = 0;
  double squares_ = 0;
  double reference_level_ = 0;
  double per_site_ = 0;
};

/// The standard deviation among sites over their mean, from the median difference between
/// neighbours, which the edges of real features hardly move.
double spread_among_sites(const std::vector<Tally>& sites) {
  constexpr double kMedianDifference = 0.954;
  std::vector<double> differences;
  double level = 0;
  for (std::size_t i = 1; i < sites.size(); ++i) {
    if (sites[i - 1].calls == 0 || sites[i].calls == 0) continue;
    differences.push_back(std::abs(sites[i].share() - sites[i - 1].share()));
    level += sites[i].share();
  }
  if (level == 0) return 0;
  const auto median = differences.begin() + std::ssize(differences) / 2;
  std::ranges::nth_element(differences, median);
  return *median / kMedianDifference * static_cast<double>(differences.size()) / level;
}

}  // namespace

std::vector<CandidatePeak> borne_out(const std::vector<CandidatePeak>& candidates, const Mark& mark,
                                     const std::vector<Index>& rows, double least_score) {
  if (candidates.empty()) return {};
  const std::vector<Index>& positions = mark.read(rows.front()).sites().positions;
  const auto sites_in = [&](Index begin, Index end) {
    return Range{std::ranges::lower_bound(positions, begin) - positions.begin(),
                 std::ranges::lower_bound(positions, end) - positions.begin()};
  };
  std::vector<Neighbourhood> places;
  Index widest = 0;
  for (const CandidatePeak& one : candidates) {
    const auto [begin, end] = one.offsets;
    places.push_back({sites_in(begin, end), sites_in(2 * begin - end, 2 * end - begin)});
    widest = std::max(widest, places.back().inside.size());
  }
  const auto first_site = [&](std::size_t i) { return places[i].inside.begin; };
  std::vector<std::size_t> order(places.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, first_site);

  std::vector<PairedShares> against_rest(places.size());
  std::vector<PairedShares> against_flanks(places.size());
  std::vector<Tally> sites(positions.size());
  std::vector<Tally> before;
  for (const Index row : rows) {
    const CalledRead read = mark.read(row);
    const Range called = read.called();
    before.assign(called.size() + 1, {});
    read.for_each_call([&](Index site, int, Tally call) {
      before[site - called.begin + 1] = call;
      sites[site] += call;
    });
    std::partial_sum(before.begin(), before.end(), before.begin());
    const auto count = [&](Range range) {
      const auto at = [&](Index site) {
        return before[std::clamp(site, called.begin, called.end) - called.begin];
      };
      return at(range.end) - at(range.begin);
    };
    for (auto i = std::ranges::lower_bound(order, called.begin - widest, {}, first_site);
         i != order.end() && first_site(*i) < called.end; ++i) {
      const Tally inside = count(places[*i].inside);
      against_rest[*i].add(inside, before.back() - inside);
      against_flanks[*i].add(inside, count(places[*i].with_flanks) - inside);
    }
  }

  const double spread = spread_among_sites(sites);
  std::vector<CandidatePeak> kept;
  for (std::size_t i = 0; i < places.size(); ++i) {
    // One open promoter makes all else less modified than the rest of its reads, so a footprint is
    // compared with its flanks alone.
    const bool is_open = candidates[i].is_open;
    if (against_flanks[i].differs(is_open, least_score, spread) ||
        (is_open && against_rest[i].differs(is_open, least_score, spread)))
      kept.push_back(candidates[i]);
  }
  return kept;
}

}  // namespace adata::smf
