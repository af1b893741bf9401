#include "numeric/peaks.hpp"

#include "../support.hpp"

namespace adata::test {
namespace {

std::vector<Index> peak_positions(const std::vector<double>& values,
                                  const numeric::PeakOptions& options = {}) {
  std::vector<Index> positions;
  for (const numeric::Peak& peak : numeric::find_peaks(values, options))
    positions.push_back(peak.position);
  return positions;
}

TEST(Peaks, AreTheMiddlesOfTopsAwayFromTheEnds) {
  EXPECT_THAT(peak_positions({3, 0, 1, 1, 1, 1, 0, 2, 2, 4, 0, 5, 5}), testing::ElementsAre(3, 9));
  EXPECT_THAT(peak_positions({}), testing::IsEmpty());
  EXPECT_THAT(peak_positions({1, 1, 1}), testing::IsEmpty());
}

TEST(Peaks, AreThinnedByDistanceBeforeProminence) {
  const std::vector<double> values{0, 3, 0, 4, 3.9, 3.9, 3.9, 5};
  EXPECT_THAT(peak_positions(values, {.prominence = 1}), testing::ElementsAre(1));
  EXPECT_THAT(peak_positions(values, {.distance = 3, .prominence = 1}), testing::IsEmpty());
}

RC_GTEST_PROP(Peaks, MovingAverageIsTheMeanOfEachWindow, ()) {
  std::vector<double> values(pick(0, 20));
  for (double& value : values) value = static_cast<double>(pick(0, 9));
  const Index window = pick(1, 30);
  const std::vector<double> means = numeric::moving_average(values, window);
  for (Index i = 0; i < std::ssize(values); ++i) {
    double sum = 0;
    for (Index j = i - window / 2; j < i - window / 2 + window; ++j)
      sum += j >= 0 && j < std::ssize(values) ? values[j] : 0;
    RC_ASSERT(means[i] == sum / static_cast<double>(window));
  }
}

}  // namespace
}  // namespace adata::test
