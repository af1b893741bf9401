#pragma once

#include <cstdint>

#include "store/codec/codec.hpp"

namespace adata {

inline constexpr std::size_t kChecksumSize = 4;

/// A running Fletcher32, as HDF5 defines it, or CRC-32C.
class Checksum {
 public:
  explicit Checksum(Codec::Kind kind) : kind_(kind) {}

  /// Only the last piece may have an odd size.
  void add(ByteView bytes);

  std::uint32_t value() const;

  /// Throws unless `stored` matches.
  void verify(std::uint32_t stored) const;

 private:
  Codec::Kind kind_;
  std::uint32_t crc_ = 0xffffffff;
  std::uint64_t sum_ = 0;
  std::uint64_t sum_of_sums_ = 0;
};

}  // namespace adata
