#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <optional>

#include "adata/shape.hpp"
#include "adata/task.hpp"
#include "core/file.hpp"
#include "store/codec/codec.hpp"

namespace adata {

/// How an array of fixed-size items is cut into row-major chunks. Contiguous storage is one chunk.
struct ChunkLayout {
  Shape shape;
  Shape chunk;
  std::size_t item_size = 0;
  Codecs codecs;
  /// The item that fills chunks never written. Empty means zero bytes.
  Bytes fill;

  std::uint64_t chunk_bytes() const { return volume(chunk) * item_size; }

  /// Refuses a layout that is impossible, or past the stated limits.
  void check() const;
};

struct StoredChunk {
  Extent bytes;
  /// Bit i is set if codec i was not applied to this chunk.
  std::uint32_t skipped = 0;
};

/// Finds the chunk whose first item is at `origin`; nothing if it was never written. Thread-safe.
/// The chunk can be read for as long as the locator lives.
using ChunkLocator = std::function<std::optional<StoredChunk>(const Shape& origin)>;

/// Reads boxes of uninterpreted items from chunks, for HDF5 and Zarr alike. Thread-safe.
///
/// A chunk that is too large to hold, or that is asked for in slivers, is decoded once to scratch
/// space and read from there. So no pairing of chunk shape and access pattern is quadratic.
class ChunkedItems {
 public:
  ChunkedItems(ChunkLayout layout, ChunkLocator locate, Task& task);

  const ChunkLayout& layout() const { return layout_; }
  Shape grain() const;

  /// Whether chunks are too large to be held in memory.
  bool oversized() const;

  std::optional<StoredChunk> locate(const Shape& origin) const { return locate_(origin); }

  /// Whether no chunk that the box touches was ever written.
  bool stores_none_of(const Box& box) const;

  void read(const Box& box, ByteSpan out) const;

 private:
  struct Unpacked {
    std::mutex mutex;
    std::optional<Extent> items;
  };
  class BoxReader;

  /// The chunk's items on disk, if they are or should now be there.
  std::optional<Extent> on_disk(const Box& chunk, const Box& part) const;

  ChunkLayout layout_;
  ChunkLocator locate_;
  std::shared_ptr<Task> task_;
  mutable std::mutex mutex_;
  mutable std::map<Shape, Unpacked> unpacked_;
};

/// Items that lie row-major and unencoded in `bytes`.
std::shared_ptr<const ChunkedItems> contiguous_items(const Extent& bytes, const Shape& shape,
                                                     std::size_t item_size, Task& task);

}  // namespace adata
