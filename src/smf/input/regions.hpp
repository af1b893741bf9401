#pragma once

#include <string>
#include <vector>

#include "adata/named.hpp"
#include "adata/shape.hpp"

namespace adata::smf {

/// A stretch of a reference that gets a block of columns.
struct Region {
  /// The contig's name if it is whole, else as in chr1:1-100.
  std::string label;
  std::string contig;
  /// From 0, half-open.
  Range span;
};

/// `wanted` is a BED file, or text such as chr1:1-100 (from 1, inclusive), with several separated
/// by spaces or semicolons. If it is empty, every contig is a region, and a whole genome is
/// refused.
std::vector<Region> choose_regions(const std::string& wanted, const Named<Index>& contig_lengths);

/// Refuses more regions than one file may have columns for.
void check_total_length(const std::vector<Region>& regions);

/// A pipe counts as one.
bool names_a_file(const std::string& wanted);

}  // namespace adata::smf
