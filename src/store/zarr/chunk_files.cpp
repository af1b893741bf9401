#include "store/zarr/chunk_files.hpp"

#include "core/file.hpp"
#include "core/text.hpp"
#include "store/codec/checksum.hpp"

namespace adata::zarr {
namespace {

/// Keeps the indexes of the last few shards used. Their files are not kept open, as a table may
/// have more columns than the process has descriptors.
class ShardIndexes {
 public:
  ShardIndexes(Sharding sharding, const Shape& chunk)
      : sharding_(std::move(sharding)), chunks_(volume(sharding_.shape) / volume(chunk)) {
    constexpr std::size_t kMostChunks = std::size_t{1} << 22;
    if (chunks_ > kMostChunks) {
      throw Error(Code::Limit, "has shards past the limit of 4 million chunks",
                  "Write it with larger chunks");
    }
  }

  std::optional<StoredChunk> find(const std::string& key, const Extent& shard, std::size_t slot) {
    constexpr std::size_t kMostHeld = 16;
    const std::scoped_lock lock(mutex_);
    if (!indexes_.contains(key)) {
      if (indexes_.size() >= kMostHeld) indexes_.clear();
      indexes_.emplace(key, read_index(shard));
    }
    const std::vector<std::uint64_t>& index = indexes_.at(key);
    if (index[2 * slot] == kAbsent && index[2 * slot + 1] == kAbsent) return std::nullopt;
    return StoredChunk{shard.part(index[2 * slot], index[2 * slot + 1])};
  }

 private:
  std::vector<std::uint64_t> read_index(const Extent& shard) const {
    const std::uint64_t size =
        2 * chunks_ * sizeof(std::uint64_t) + kChecksumSize * sharding_.index_codecs.size();
    const Bytes stored = shard.part(sharding_.index_first ? 0 : shard.size - size, size).read_all();
    std::vector<std::uint64_t> index(2 * chunks_);
    Decoder().decode(sharding_.index_codecs, 0, stored, std::as_writable_bytes(std::span(index)));
    return index;
  }

  Sharding sharding_;
  std::size_t chunks_;
  std::mutex mutex_;
  std::map<std::string, std::vector<std::uint64_t>> indexes_;
};

}  // namespace

ChunkPlace place_of(const Shape& origin, const Shape& chunk, const Shape& file_shape) {
  ChunkPlace place;
  for (std::size_t axis = 0; axis < origin.size(); ++axis) {
    place.file.push_back(origin[axis] / file_shape[axis]);
    place.slot = place.slot * (file_shape[axis] / chunk[axis]) +
                 origin[axis] % file_shape[axis] / chunk[axis];
  }
  return place;
}

ChunkLocator locate_chunks(std::shared_ptr<const KeyStore> store, const std::string& path,
                           const ArrayMetadata& metadata) {
  const Shape& chunk = metadata.layout.chunk;
  const auto shards =
      metadata.sharding ? std::make_shared<ShardIndexes>(*metadata.sharding, chunk) : nullptr;
  return [source = std::move(store), path, keys = metadata.keys, chunk, shards,
          file_shape = shards ? metadata.sharding->shape
                              : chunk](const Shape& origin) -> std::optional<StoredChunk> {
    const ChunkPlace place = place_of(origin, chunk, file_shape);
    const std::string key = join_path(path, keys.key_for(place.file));
    const auto file = source->get(key, shards ? KeyStore::Access::Parts : KeyStore::Access::Whole);
    if (!file) return std::nullopt;
    return shards ? shards->find(key, *file, place.slot) : StoredChunk{*file};
  };
}

}  // namespace adata::zarr
