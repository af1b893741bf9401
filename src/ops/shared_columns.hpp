#pragma once

#include <map>

#include "adata/reshape.hpp"

// The regions of a footprinting stage may share their columns, each of which is then an offset in
// a row's own region. A table in uns describes the regions, so it must follow joined rows.
namespace adata {

inline constexpr const char* kRegionsKey = "regions";
/// In var.
inline constexpr const char* kOffsetColumn = "offset";

/// A row of that table.
struct StoredRegion {
  std::string contig;
  Index start = 0;
  /// From one base before the region to one after; N where unknown, and a zero beyond the contig.
  std::string flanked_sequence;

  Index length() const { return std::ssize(flanked_sequence) - 2; }
};

/// By the names that obs gives them.
using StoredRegions = Named<StoredRegion>;

/// Meaningful only for a stage.
bool shares_columns(const Dataset& stage);

void write_regions(Dataset& stage, const StoredRegions& regions);
StoredRegions read_regions(const Dataset& stage);

/// A var of so many offsets. Their names sort in the same order, as an outer join sorts them.
Table offsets_table(Index width);

/// What must be known of stages with shared columns to join them.
class SharedColumnsJoin {
 public:
  /// Takes the regions out of the stages' uns. Nothing if none shares its columns, and an Error if
  /// only some do, or if they disagree about a region.
  static std::optional<SharedColumnsJoin> take_from(std::vector<ConcatInput>& stages);

  /// By path, what stands for "no call" or "no state" in the layers that cannot hold NaN.
  const Named<double>& fills() const { return fills_; }

  void put_into(Dataset& joined) const;

 private:
  void add(ConcatInput& stage);

  StoredRegions regions_;
  std::map<std::string, Index> offsets_;
  Named<double> fills_;
};

}  // namespace adata
