#include "smf/pileup/track_counts.hpp"

#include <algorithm>

namespace adata::smf {
namespace {

using Change = TrackChanges::Change;

void add_changes(std::span<const Change> changes, std::span<BaseCounts> sums) {
  for (const auto& [offset, by] : changes) {
    if (offset >= sums.size()) continue;
    for (std::size_t i = 0; i < by.size(); ++i) sums[offset][i] += by[i];
  }
}

/// Deep reads have many changes at each base, of which only the sum need be kept.
void append_summed(std::span<const Change> changes, Buffer<Change>& all) {
  if (std::ssize(changes) < kTrackWindow / 2) return append(all, changes);
  std::vector<BaseCounts> sums(kTrackWindow);
  add_changes(changes, sums);
  for (Index offset = 0; offset < kTrackWindow; ++offset) {
    for (BaseCounts& left = sums[offset]; (left[0] | left[1] | left[2]) != 0;) {
      Change& part = all.emplace_back(Change{static_cast<std::uint16_t>(offset)});
      for (std::size_t i = 0; i < left.size(); ++i)
        left[i] -= part.by[i] =
            static_cast<std::int16_t>(std::clamp(left[i], INT16_MIN, INT16_MAX));
    }
  }
}

}  // namespace

void TrackChanges::add(std::size_t track, std::size_t contig, TrackCounter counter, Range bases) {
  while (!bases.empty()) {
    const Windows::key_type key{{contig, bases.begin / kTrackWindow}, track};
    if (latest_ == nullptr || latest_->first != key) latest_ = &*windows_.try_emplace(key).first;
    const auto change = [&](Index base, std::int16_t by) {
      latest_->second.emplace_back(Change{static_cast<std::uint16_t>(base % kTrackWindow)})
          .by[counter] = by;
      ++size_;
    };
    change(bases.begin, 1);
    bases.begin = (key.first.window + 1) * kTrackWindow;
    if (bases.end < bases.begin) change(bases.end, -1);
  }
}

std::vector<TrackChanges::Piece> TrackChanges::spill(Scratch& scratch) {
  Buffer<Change> all;
  std::vector<Piece> pieces;
  pieces.reserve(windows_.size());
  for (const auto& [key, changes] : windows_) {
    const std::size_t first = all.size();
    append_summed(changes, all);
    pieces.push_back({key.first,
                      key.second,
                      {nullptr, first * sizeof(Change), (all.size() - first) * sizeof(Change)}});
  }
  *this = {};
  if (all.empty()) return {};
  const Extent kept = scratch.keep(std::as_bytes(std::span(all)));
  for (Piece& piece : pieces) piece.changes = kept.part(piece.changes.offset, piece.changes.size);
  return pieces;
}

void TrackCounts::keep(const std::vector<TrackChanges::Piece>& pieces) {
  for (const auto& [place, track, changes] : pieces) pieces_[place].emplace(track, changes);
}

std::vector<TrackPlace> TrackCounts::windows(std::optional<std::size_t> track) const {
  std::vector<TrackPlace> places;
  for (const auto& [place, pieces] : pieces_) {
    if (!track || pieces.contains(*track)) places.push_back(place);
  }
  return places;
}

std::vector<BaseCounts> TrackCounts::counts(TrackPlace place, std::optional<std::size_t> track,
                                            Index bases) const {
  std::vector<BaseCounts> sums(bases);
  const auto& pieces = pieces_.at(place);
  const auto [first, last] =
      track ? pieces.equal_range(*track) : std::pair(pieces.begin(), pieces.end());
  Buffer<Change> changes;
  for (auto entry = first; entry != last; ++entry) {
    const Extent& piece = entry->second;
    changes.resize(piece.size / sizeof(Change));
    piece.read(0, std::as_writable_bytes(std::span(changes)));
    add_changes(changes, sums);
  }
  BaseCounts total{};
  for (BaseCounts& here : sums)
    here = total = {total[0] + here[0], total[1] + here[1], total[2] + here[2]};
  return sums;
}

}  // namespace adata::smf
