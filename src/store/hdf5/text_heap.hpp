#pragma once

#include "adata/values.hpp"
#include "core/file.hpp"

// Variable-length strings, read and written without HDF5, which would take its global lock and
// several times as long. The file must have 8-byte addresses and lengths, and be given without
// its user block.
namespace adata::hdf5 {

/// A variable-length string is stored as its length and its place in the file's global heap.
inline constexpr std::size_t kTextReferenceSize = 16;

/// The strings that such references stand for.
Values read_heap_texts(const Extent& file, ByteView references);

/// Strings laid out as a stretch of the heap.
class HeapTexts {
 public:
  explicit HeapTexts(std::span<const std::string> texts);

  Bytes take_bytes() { return std::move(bytes_); }

  /// The reference to each string, once those bytes lie at this address.
  Bytes references(std::uint64_t address) const;

 private:
  Bytes bytes_;
  /// With addresses that count from the start of `bytes_`.
  Bytes references_;
};

/// Refuses text that HDF5's readers would cut short.
void check_storable(std::string_view text);

}  // namespace adata::hdf5
