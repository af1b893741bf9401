#include "smf/model/footprints.hpp"

#include <algorithm>

namespace adata::smf {

void FeatureStore::append(std::span<const Feature> features, Index end_row, Scratch& scratch) {
  const Index before = size();
  for (Index row = std::ssize(row_starts_); row <= end_row; ++row) {
    const auto next = std::ranges::lower_bound(features, row, {}, &Feature::row);
    row_starts_.push_back(before + (next - features.begin()));
  }
  if (features.empty()) return;
  const auto space = scratch.allocate(features.size_bytes());
  space->write(0, std::as_bytes(features));
  pieces_.push_back({{before, size()}, space->extent()});
}

std::vector<Feature> FeatureStore::read(Range positions) const {
  std::vector<Feature> features(positions.size());
  auto piece = std::ranges::upper_bound(pieces_, positions.begin, {},
                                        [](const Piece& one) { return one.positions.end; });
  for (Index at = positions.begin; at < positions.end; ++piece) {
    const Index count = std::min(positions.end, piece->positions.end) - at;
    piece->bytes.read(
        (at - piece->positions.begin) * sizeof(Feature),
        std::as_writable_bytes(std::span(features).subspan(at - positions.begin, count)));
    at += count;
  }
  return features;
}

}  // namespace adata::smf
