#pragma once

#include <cstdint>
#include <vector>

#include "adata/bytes.hpp"
#include "adata/shape.hpp"

namespace adata::hdf5 {

class NewFile;

/// Where the chunks of a new dataset lie, and the version 1 B-tree that says so. Given them one by
/// one, HDF5 would take a fifth of the time of writing a loom, and all of it on one thread.
class ChunkList {
 public:
  struct Entry {
    /// The chunk's row-major position among all that the dataset could have.
    Index position;
    std::uint64_t address;
    std::uint32_t size;
  };

  /// The first axis may grow later.
  ChunkList(const Shape& shape, Shape chunk);

  /// In any order.
  void add(const Shape& origin, std::uint64_t address, std::size_t size);

  const std::vector<Entry>& entries() const { return entries_; }
  Shape origin_of(Index position) const;

  /// Adds every node but the root to the file, and returns the root.
  Bytes write_tree(NewFile& file);

 private:
  std::size_t node_size() const;
  /// `next` is the first entry of the node to the right, if there is one.
  Bytes node_of(std::span<const Entry> entries, int level, std::uint64_t left, std::uint64_t right,
                const Entry* next) const;

  Shape chunk_;
  Box grid_;
  std::vector<Entry> entries_;
};

}  // namespace adata::hdf5
