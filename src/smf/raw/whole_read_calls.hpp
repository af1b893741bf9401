#pragma once

#include "adata/sparse.hpp"
#include "smf/raw/read_store.hpp"

// The matrix that smf/model/whole_reads.hpp describes, as raw makes it.
namespace adata::smf {

struct WholeReadEntry {
  std::int32_t column;
  std::int32_t value;
};

/// A molecule's calls in a window around the part of it that is `inside` a region. None unless that
/// is much more than the region has of it.
std::vector<WholeReadEntry> whole_read_entries(const Molecule& molecule, Range inside);

/// The entries of as many of a barcode's or sample's rows as a model can use. Null if none has any.
SparsePtr whole_read_matrix(const std::vector<RegionReads>& blocks);

}  // namespace adata::smf
