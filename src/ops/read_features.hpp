#pragma once

#include "adata/selection.hpp"

// Footprinting keeps a table in uns with a row for each feature of each read. It belongs to the
// reads as obsm does, so it follows them when they are chosen, reordered or joined.
namespace adata {

inline constexpr const char* kFeaturesKey = "hmm_features";
/// A categorical of read names.
inline constexpr const char* kFeatureReadColumn = "read";

/// The table of features, with the rows of each read at hand.
class ReadFeatures {
 public:
  /// Takes the table out of uns, if it is there, and reads its column of reads. If the names in obs
  /// repeat, the table cannot tell those reads apart, and is left out.
  static std::optional<ReadFeatures> take_from(Dataset& dataset, Task& task);

  /// The features of the chosen reads, in their order.
  ReadFeatures of(const Selection& reads, Task& task) const;

  /// Puts the table into the uns of a Dataset whose rows are these reads, under any names. It must
  /// come from `of` or `stacked`, which leave the rows in the order of the reads.
  void put_into(Dataset& dataset, Task& task) const;

  /// The reads of one part after those of another.
  static ReadFeatures stacked(const std::vector<ReadFeatures>& parts, Task& task);

  /// For reads without any.
  static ReadFeatures none(Index reads);

 private:
  /// Consecutive rows of the table that belong to one read.
  struct Run {
    Index read;
    Range rows;
  };

  ReadFeatures(Table table, Index reads, std::vector<Run> runs);

  /// The read of each row of the table.
  ArrayPtr read_codes() const;

  Table table_;
  Index reads_;
  /// By read, and then by row.
  std::vector<Run> runs_;
};

}  // namespace adata
