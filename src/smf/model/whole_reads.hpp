#pragma once

#include <cstdint>

#include "adata/shape.hpp"

// A region may hold too little of its reads to learn a model from. So raw also keeps the calls of
// some *whole reads*, in a sparse matrix with a row for each read and a column for each base of a
// window along the reference. The windows differ from read to read.
namespace adata::smf {

inline constexpr Index kWholeReadWindow = 12'288;
/// About as many bases as are kept for each barcode or sample.
inline constexpr Index kWholeReadBases = 1'000'000;

/// One entry of that matrix.
struct WholeReadCall {
  std::uint16_t context;
  /// The chance that the base is modified, in 512ths.
  std::uint16_t chance;

  /// Never zero.
  std::int32_t packed() const { return 1024 * context + chance + 1; }
  static WholeReadCall unpacked(std::int32_t value) {
    return {static_cast<std::uint16_t>(value / 1024), static_cast<std::uint16_t>(value % 1024 - 1)};
  }
};

}  // namespace adata::smf
