#include <cmath>
#include <numeric>

#include "../support.hpp"
#include "numeric/intervals.hpp"
#include "numeric/occupancy/association.hpp"
#include "numeric/occupancy/mixture.hpp"

namespace adata::test {
namespace {

constexpr Index kPositions = 60;

std::vector<Range> some_ranges() {
  std::vector<Range> ranges(pick(0, 8));
  for (Range& range : ranges) {
    range.begin = pick(0, kPositions - 10);
    range.end = range.begin + pick(1, 10);
  }
  return ranges;
}

bool holds(const std::vector<Range>& ranges, Index at) {
  return std::ranges::any_of(ranges, [&](Range one) { return one.begin <= at && at < one.end; });
}

RC_GTEST_PROP(Intervals, BehaveAsSetsOfPositions, ()) {
  const std::vector<Range> first = some_ranges();
  const std::vector<Range> second = some_ranges();
  const numeric::Intervals all = numeric::united(first);
  const numeric::Intervals both = numeric::intersection(all, numeric::united(second));
  const numeric::Intervals rest = numeric::difference(all, numeric::united(second));
  for (Index at = 0; at < kPositions; ++at) {
    RC_ASSERT(holds(all, at) == holds(first, at));
    RC_ASSERT(holds(both, at) == (holds(first, at) && holds(second, at)));
    RC_ASSERT(holds(rest, at) == (holds(first, at) && !holds(second, at)));
  }
  for (const numeric::Intervals& set : {all, both, rest}) {
    RC_ASSERT(std::ranges::none_of(set, &Range::empty));
    RC_ASSERT(std::ranges::is_sorted(set, {}, &Range::begin));
  }
}

numeric::ShareCurve curve_of(const std::vector<numeric::ByMotifState>& molecules) {
  return {molecules, numeric::likeliest_shares(molecules, 0.01), numeric::kBound};
}

/// Each molecule shows a normal signal, whose mean is `distance` higher if it is bound.
std::vector<numeric::ByMotifState> doubtful_molecules(double occupancy, double distance) {
  std::mt19937 random(1);
  std::vector<numeric::ByMotifState> molecules(20'000);
  for (numeric::ByMotifState& molecule : molecules) {
    const bool bound = std::bernoulli_distribution(occupancy)(random);
    const double signal = std::normal_distribution(bound ? distance : 0.0)(random);
    molecule = {std::exp(distance * (signal - distance / 2)), 1, 0, 0};
  }
  return molecules;
}

RC_GTEST_PROP(Occupancy, OfCertainMoleculesIsTheirShare, ()) {
  const Index bound = pick(0, 30);
  std::vector<numeric::ByMotifState> molecules(bound, {1, 0, 0, 0});
  molecules.resize(bound + pick(1, 30), {0, 0, 0, 1});
  const numeric::ShareCurve curve = curve_of(molecules);
  const double share = static_cast<double>(bound) / static_cast<double>(molecules.size());
  RC_ASSERT(std::abs(curve.likeliest() - share) < 1e-3);
  RC_ASSERT(curve.interval()[0] <= share + 1e-9);
  RC_ASSERT(curve.interval()[1] > share);
}

TEST(Occupancy, IsFoundWhereFewMoleculesWouldBeCalledBound) {
  EXPECT_NEAR(curve_of(doubtful_molecules(0.2, 1)).likeliest(), 0.2, 0.02);
  EXPECT_NEAR(curve_of(doubtful_molecules(0, 1)).likeliest(), 0, 0.02);
}

TEST(Occupancy, DiffersOnlyWhereADifferenceWasPlanted) {
  const numeric::ShareCurve low = curve_of(doubtful_molecules(0.2, 1));
  const numeric::ShareCurve high = curve_of(doubtful_molecules(0.3, 1));
  EXPECT_LT(numeric::ShareCurve::chance_of_difference(low, high), 1e-6);
  EXPECT_GT(numeric::ShareCurve::chance_of_difference(low, low), 0.99);
}

TEST(Association, OfOneStratumIsFishersTest) {
  // The lady who tasted tea, and got three of four cups right.
  const std::array cups{numeric::Contingency{.reads = 8, .first = 4, .second = 4, .both = 3}};
  EXPECT_NEAR(numeric::chance_of_association(cups), 34.0 / 70, 1e-9);
  EXPECT_DOUBLE_EQ(numeric::common_odds_ratio(cups), 9);
}

TEST(Association, IsNotMadeByPoolingStrata) {
  const std::array strata{numeric::Contingency{.reads = 100, .first = 90, .second = 90, .both = 81},
                          numeric::Contingency{.reads = 100, .first = 10, .second = 10, .both = 1}};
  const std::array pooled{
      numeric::Contingency{.reads = 200, .first = 100, .second = 100, .both = 82}};
  EXPECT_GT(numeric::chance_of_association(strata), 0.99);
  EXPECT_LT(numeric::chance_of_association(pooled), 1e-9);
}

}  // namespace
}  // namespace adata::test
