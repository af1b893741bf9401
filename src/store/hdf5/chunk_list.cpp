#include "store/hdf5/chunk_list.hpp"

#include <algorithm>
#include <limits>

#include "store/hdf5/new_file.hpp"

// The structures written here are "Version 1 B-trees" of the HDF5 File Format Specification.
namespace adata::hdf5 {
namespace {

/// HDF5's default. Every node has room for so many.
constexpr Index kNodeEntries = 64;
constexpr std::uint64_t kNoSibling = ~std::uint64_t{0};

}  // namespace

ChunkList::ChunkList(const Shape& shape, Shape chunk)
    : chunk_(std::move(chunk)), grid_(whole(shape)) {
  for (std::size_t axis = 0; axis < chunk_.size(); ++axis)
    grid_.count[axis] =
        axis == 0 ? std::numeric_limits<Index>::max() : ceil_div(shape[axis], chunk_[axis]);
}

void ChunkList::add(const Shape& origin, std::uint64_t address, std::size_t size) {
  Index position = 0;
  for (std::size_t axis = 0; axis < chunk_.size(); ++axis)
    position = position * grid_.count[axis] + origin[axis] / chunk_[axis];
  require(size <= std::numeric_limits<std::uint32_t>::max(), "chunks of under 4 GiB");
  entries_.push_back({position, address, static_cast<std::uint32_t>(size)});
}

Shape ChunkList::origin_of(Index position) const {
  Shape origin = position_in(grid_, position);
  std::ranges::transform(origin, chunk_, origin.begin(), std::multiplies());
  return origin;
}

Bytes ChunkList::write_tree(NewFile& file) {
  std::ranges::sort(entries_, {}, &Entry::position);
  std::vector<Entry> upper;
  std::span<const Entry> entries = entries_;
  int level = 0;
  for (; std::ssize(entries) > kNodeEntries; ++level) {
    const Index count = ceil_div(std::ssize(entries), kNodeEntries);
    const std::uint64_t first = file.reserve(count * node_size());
    const auto address_of = [&](Index node) {
      return node >= 0 && node < count ? first + node * node_size() : kNoSibling;
    };
    std::vector<Entry> nodes;
    nodes.reserve(count);
    for (Index node = 0; node < count; ++node) {
      const auto rest = entries.subspan(node * kNodeEntries);
      const bool last = node + 1 == count;
      file.write(address_of(node),
                 node_of(last ? rest : rest.first(kNodeEntries), level, address_of(node - 1),
                         address_of(node + 1), last ? nullptr : &rest[kNodeEntries]));
      nodes.push_back({rest[0].position, address_of(node), rest[0].size});
    }
    upper = std::move(nodes);
    entries = upper;
  }
  return node_of(entries, level, kNoSibling, kNoSibling, nullptr);
}

std::size_t ChunkList::node_size() const {
  constexpr std::size_t kHeaderSize = 24;
  const std::size_t key_size = 8 + 8 * (chunk_.size() + 1);
  return kHeaderSize + kNodeEntries * (key_size + 8) + key_size;
}

Bytes ChunkList::node_of(std::span<const Entry> entries, int level, std::uint64_t left,
                         std::uint64_t right, const Entry* next) const {
  Bytes node;
  node.reserve(node_size());
  const auto put = [&](auto number) { append(node, bytes_of(number)); };
  // The size, no filter skipped, an offset for each axis, and one within the item.
  const auto put_key = [&](std::uint32_t size, const Shape& origin) {
    put(size);
    put(std::uint32_t{0});
    append(node, std::as_bytes(std::span(origin)));
    put(Index{0});
  };
  append(node, text_bytes("TREE\1"));
  put(static_cast<std::uint8_t>(level));
  put(static_cast<std::uint16_t>(entries.size()));
  put(left);
  put(right);
  for (const Entry& entry : entries) {
    put_key(entry.size, origin_of(entry.position));
    put(entry.address);
  }
  // A node ends with the key at which the next begins, and the last with one past every chunk.
  Shape end = origin_of((next != nullptr ? *next : entries_.back()).position);
  if (next == nullptr) std::ranges::transform(end, chunk_, end.begin(), std::plus());
  put_key(next != nullptr ? next->size : 0, end);
  node.resize(node_size(), std::byte{0});
  return node;
}

}  // namespace adata::hdf5
