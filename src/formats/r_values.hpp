#pragma once

#include <limits>

#include "store/node.hpp"

// R's factors, logicals and NAs, as its HDF5 packages store them in looms and in h5ad.
namespace adata {

inline constexpr std::int64_t kIntegerNa = std::numeric_limits<std::int32_t>::min();

/// What a dataset's own HDF5 attributes say about its integers.
struct RMarks {
  bool logical = false;
  bool declares_na = false;
  /// Written by a program that has no NA, so the smallest int32 is only a number. It is for each
  /// format to tell.
  bool without_na = false;
};

RMarks r_marks(const Node& dataset);

bool is_r_logical(const StoredField& field, const RMarks& marks);

/// Stored integers as an array, a categorical or a nullable. They may be read to find NAs.
Element r_integers(const StoredField& field, const RMarks& marks);

}  // namespace adata
