#pragma once

#include <map>

#include "core/file.hpp"
#include "numeric/intervals.hpp"
#include "runtime/scratch.hpp"

// Molecules are counted along a genome as the changes in their number from base to base. Those wait
// in scratch space by *window*, so reads may come in any order and from any number of files.
namespace adata::smf {

inline constexpr Index kTrackWindow = Index{1} << 16;

/// The molecules at one base that have the feature, that could have it, and that are aligned there.
/// The last are counted only for calls, which a molecule has at few of its bases.
enum TrackCounter { kHaving, kDepth, kSpanning };
using BaseCounts = std::array<std::int32_t, 3>;

struct TrackPlace {
  /// Its position among the contigs in order of name.
  std::size_t contig;
  Index window;

  auto operator<=>(const TrackPlace&) const = default;
};

/// What some molecules add to the tracks. One thread fills it.
class TrackChanges {
 public:
  void add(std::size_t track, std::size_t contig, TrackCounter counter, Range bases);
  void add(std::size_t track, std::size_t contig, TrackCounter counter,
           const numeric::Intervals& all) {
    for (const Range bases : all) add(track, contig, counter, bases);
  }

  std::size_t size() const { return size_; }

  struct Piece {
    TrackPlace place;
    std::size_t track;
    Extent changes;
  };
  /// Moves them to scratch space.
  std::vector<Piece> spill(Scratch& scratch);

  struct Change {
    std::uint16_t offset;
    std::array<std::int16_t, 3> by;
  };

 private:
  using Windows = std::map<std::pair<TrackPlace, std::size_t>, std::vector<Change>>;

  Windows windows_;
  Windows::value_type* latest_ = nullptr;
  std::size_t size_ = 0;
};

class TrackCounts {
 public:
  void keep(const std::vector<TrackChanges::Piece>& pieces);

  /// In order, those in which a track has any molecule. Without a track, all count together.
  std::vector<TrackPlace> windows(std::optional<std::size_t> track) const;
  /// The first `bases` of one of them. Thread-safe.
  std::vector<BaseCounts> counts(TrackPlace place, std::optional<std::size_t> track,
                                 Index bases) const;

 private:
  std::map<TrackPlace, std::multimap<std::size_t, Extent>> pieces_;
};

}  // namespace adata::smf
