#pragma once

#include "adata/task.hpp"
#include "numeric/duplicates/copy_evidence.hpp"

// Two rules for finding copies of one molecule. Both take the reads best first, give the same
// answer for any number of threads, and need time that grows with the square of the reads.
namespace adata::numeric {

struct Copies {
  /// For each read, the read of which it is a copy, or itself.
  std::vector<Index> keepers;
  /// Set if the reads have too few patterns to tell copies from look-alikes. None is then a copy.
  bool undecidable = false;
};

/// A copy is close to its keeper at the sites that vary, and so like it that an independent read
/// would be taken for a copy with no more than this `chance`.
Copies find_copies(const BinaryCalls& calls, const std::vector<SitePlace>& places,
                   Closeness closeness, double chance, Task& task);

/// For each read, the first read of its connected component, when all close reads are linked.
std::vector<Index> link_close_reads(const BinaryCalls& calls, Closeness closeness, Task& task);

/// The share of their common sites at which two reads taken at random differ.
double typical_distance(const BinaryCalls& calls);

}  // namespace adata::numeric
