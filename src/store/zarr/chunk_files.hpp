#pragma once

#include "store/zarr/key_store.hpp"
#include "store/zarr/metadata.hpp"

namespace adata::zarr {

/// In a shard's index, both the offset and the length of a chunk that is absent.
inline constexpr std::uint64_t kAbsent = ~std::uint64_t{0};

/// Where a chunk lies among files that each hold a grid of chunks.
struct ChunkPlace {
  Shape file;
  /// The chunk's row-major number within its file.
  std::size_t slot = 0;
};

ChunkPlace place_of(const Shape& origin, const Shape& chunk, const Shape& file_shape);

/// Finds the chunks of the array at `path`, each in its own file or by byte range in a shard.
ChunkLocator locate_chunks(std::shared_ptr<const KeyStore> store, const std::string& path,
                           const ArrayMetadata& metadata);

}  // namespace adata::zarr
