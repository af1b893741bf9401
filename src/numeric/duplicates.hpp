#pragma once

#include <optional>

#include "adata/base/context.hpp"
#include "adata/numeric/binary_calls.hpp"

namespace adata::numeric {

struct DuplicateOptions {
  /// Reads are linked when they differ at less than this share of the sites called in both.
  double distance = 0.07;
  Index least_shared_sites = 20;
  /// If set, a link must also be so unlikely for independent reads, as modified as these two, that
  /// the whole group would have one with about this chance. Without it, reads with few
  /// modifications all match.
  std::optional<double> chance_limit = 0.01;
};

struct Duplicates {
  /// For each read, the lowest read of its connected component.
  std::vector<Index> representative;
  /// Whether any pair was close enough, but no more so than chance allows.
  bool any_left_to_chance = false;
  /// The distance to expect between unrelated reads.
  double typical_distance = 0;
};

/// Exactly the answer of comparing all pairs, for any number of threads. Most pairs are ruled out
/// on the sites that vary most, but the time still grows with the square of the reads.
Duplicates find_duplicates(const BinaryCalls& calls, const DuplicateOptions& options,
                           Context& context);

}  // namespace adata::numeric
