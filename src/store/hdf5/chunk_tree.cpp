#include "store/hdf5/chunk_tree.hpp"

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <deque>
#include <map>

#include "adata/error.hpp"

// The structures read here are those of the HDF5 File Format Specification, version 3: "Version 1
// B-trees", "Data Object Header Prefix" and "The Data Layout Message".
namespace adata::hdf5 {
namespace {

constexpr std::uint64_t kNoAddress = ~std::uint64_t{0};

template <class T>
T value_at(const Extent& extent, std::uint64_t offset) {
  T value;
  extent.read(offset, std::as_writable_bytes(std::span(&value, 1)));
  return value;
}

/// The messages of an object header, which lie in one or more blocks.
class ObjectHeader {
 public:
  ObjectHeader(const Extent& file, std::uint64_t address) : file_(file) {
    version_2_ = as_text(file.part(address, 4).read_all()) == "OHDR";
    if (!version_2_) {
      blocks_.push_back(file.part(address + 16, value_at<std::uint32_t>(file, address + 8)));
      return;
    }
    const auto flags = value_at<std::uint8_t>(file, address + 5);
    const bool has_times = (flags & 0x20) != 0;
    const bool has_phase_change = (flags & 0x10) != 0;
    const bool has_creation_order = (flags & 0x04) != 0;
    const std::uint64_t size_at = address + 6 + (has_times ? 16 : 0) + (has_phase_change ? 4 : 0);
    const std::size_t size_width = std::size_t{1} << (flags & 0x03);
    std::uint64_t size = 0;
    file.read(size_at, std::as_writable_bytes(std::span(&size, 1)).first(size_width));
    blocks_.push_back(file.part(size_at + size_width, size));
    prefix_size_ = has_creation_order ? 6 : 4;
  }

  std::optional<Extent> find_message(unsigned wanted) {
    constexpr unsigned kContinuation = 0x10;
    constexpr int kMostBlocks = 65536;
    for (int seen = 0; !blocks_.empty() && seen < kMostBlocks; ++seen, blocks_.pop_front()) {
      const Extent block = blocks_.front();
      for (std::uint64_t at = 0; at + prefix_size_ <= block.size;) {
        const unsigned type =
            version_2_ ? value_at<std::uint8_t>(block, at) : value_at<std::uint16_t>(block, at);
        const auto size = value_at<std::uint16_t>(block, at + (version_2_ ? 1 : 2));
        const Extent body = block.part(at + prefix_size_, size);
        if (type == wanted) return body;
        if (type == kContinuation) add_block(body);
        at += prefix_size_ + size;
      }
    }
    return std::nullopt;
  }

 private:
  void add_block(const Extent& continuation) {
    const Extent block = file_.part(value_at<std::uint64_t>(continuation, 0),
                                    value_at<std::uint64_t>(continuation, 8));
    // Version 2 puts a signature before the messages and a checksum after.
    blocks_.push_back(version_2_ ? block.part(4, block.size - 8) : block);
  }

  const Extent& file_;
  bool version_2_;
  std::size_t prefix_size_ = 8;
  std::deque<Extent> blocks_;
};

Error broken_index() { return damaged("its index of chunks is inconsistent"); }

/// A chunk's position in the grid packed into one integer, which sorts as the tree does.
class ChunkKeys {
 public:
  explicit ChunkKeys(Shape chunk) : chunk_(std::move(chunk)), bits_(62 / chunk_.size()) {}

  std::size_t rank() const { return chunk_.size(); }

  bool can_cover(const Shape& shape) const {
    for (std::size_t axis = 0; axis < rank(); ++axis) {
      if (chunk_[axis] <= 0 || (shape[axis] / chunk_[axis]) >> bits_ != 0) return false;
    }
    return true;
  }

  std::uint64_t key_of(std::span<const Index> origin) const {
    std::uint64_t key = 0;
    for (std::size_t axis = 0; axis < rank(); ++axis) {
      const auto [position, remainder] = std::div(origin[axis], chunk_[axis]);
      if (remainder != 0 || position >> bits_ != 0) throw broken_index();
      key = key << bits_ | position;
    }
    return key;
  }

 private:
  Shape chunk_;
  std::size_t bits_;
};

/// Each entry of a leaf is a chunk. Above, it is the subtree that begins with that chunk.
class TreeNode {
 public:
  struct Entry {
    std::uint64_t key;
    std::uint32_t size;
    std::uint32_t filter_mask;
    std::uint64_t address;
    /// The subtree, once it has been loaded.
    std::unique_ptr<TreeNode> child;
  };

  TreeNode(const Extent& file, std::uint64_t address, const ChunkKeys& keys) {
    constexpr std::size_t kHeaderSize = 24;
    const Bytes header = file.part(address, kHeaderSize).read_all();
    if (!as_text(header).starts_with("TREE\1")) throw broken_index();
    level_ = load<std::uint8_t>(&header[5]);
    const std::size_t count = load<std::uint16_t>(&header[6]);

    // Size, mask, an offset for each axis and one within the item, and the address.
    const std::size_t entry_size = 8 + 8 * (keys.rank() + 1) + 8;
    const Bytes body = file.part(address + kHeaderSize, count * entry_size).read_all();
    entries_.reserve(count);
    Shape origin(keys.rank());
    for (std::size_t at = 0; at < body.size(); at += entry_size) {
      copy_bytes(ByteView(body).subspan(at + 8, 8 * keys.rank()), origin.data());
      const std::uint64_t key = keys.key_of(origin);
      // The tree has no checksums, and a damaged key would pass a chunk off as never written.
      if (!entries_.empty() && key <= entries_.back().key) throw broken_index();
      entries_.push_back({key, load<std::uint32_t>(&body[at]), load<std::uint32_t>(&body[at + 4]),
                          load<std::uint64_t>(&body[at + entry_size - 8])});
    }
  }

  int level() const { return level_; }

  /// The chunk with this key, or the subtree that would hold it; else null.
  Entry* entry_for(std::uint64_t key) {
    if (entries_.empty() || key < entries_.front().key) return nullptr;
    // A leaf's keys are mostly consecutive, and a right guess spares a search its cache misses.
    const std::uint64_t guess = key - entries_.front().key;
    if (guess < entries_.size() && entries_[guess].key == key) return &entries_[guess];

    std::size_t found = 0;
    for (std::size_t rest = entries_.size(); rest > 1; rest -= rest / 2) {
      found += entries_[found + rest / 2].key <= key ? rest / 2 : 0;
    }
    return level_ > 0 || entries_[found].key == key ? &entries_[found] : nullptr;
  }

 private:
  int level_;
  std::vector<Entry> entries_;
};

class ChunkTree {
 public:
  ChunkTree(Extent file, std::uint64_t root, ChunkKeys keys)
      : file_(std::move(file)),
        borrowed_{{std::shared_ptr<void>(), file_.source.get()}, file_.offset, file_.size},
        root_(root),
        keys_(std::move(keys)) {
    static std::atomic<std::uint64_t> trees_opened = 0;
    identity_ = ++trees_opened;
  }

  std::optional<StoredChunk> operator()(const Shape& origin) const {
    if (root_ == kNoAddress) return std::nullopt;
    // Each thread keeps its own nodes: sharing them costs more in locking than reading them twice.
    // A band of cells touches one leaf for each 64 genes, and this many nodes take 5 MB.
    constexpr std::size_t kMostNodes = 2048;
    thread_local std::map<std::uint64_t, std::unique_ptr<TreeNode>> roots;
    thread_local std::size_t nodes_held = 0;
    if (nodes_held >= kMostNodes) {
      roots.clear();
      nodes_held = 0;
    }
    const auto loaded = [&](std::unique_ptr<TreeNode>& node, std::uint64_t address) {
      if (!node) {
        node = std::make_unique<TreeNode>(file_, address, keys_);
        ++nodes_held;
      }
      return node.get();
    };

    const std::uint64_t key = keys_.key_of(origin);
    TreeNode* node = loaded(roots[identity_], root_);
    while (TreeNode::Entry* entry = node->entry_for(key)) {
      if (node->level() == 0) {
        return StoredChunk{borrowed_.part(entry->address, entry->size), entry->filter_mask};
      }
      TreeNode* child = loaded(entry->child, entry->address);
      if (child->level() != node->level() - 1) throw broken_index();
      node = child;
    }
    return std::nullopt;
  }

 private:
  Extent file_;
  /// The same without ownership, so that threads do not fight over a reference count for each
  /// chunk.
  Extent borrowed_;
  std::uint64_t root_;
  ChunkKeys keys_;
  std::uint64_t identity_;
};

}  // namespace

std::optional<std::uint64_t> tree_root(const Extent& file, std::uint64_t header_address) {
  constexpr unsigned kLayoutMessage = 0x08;
  constexpr std::uint8_t kLayoutWithTree = 3;
  const auto layout = ObjectHeader(file, header_address).find_message(kLayoutMessage);
  if (!layout || value_at<std::uint8_t>(*layout, 0) != kLayoutWithTree) return std::nullopt;
  return value_at<std::uint64_t>(*layout, 3);
}

ChunkLocator locator_from_tree(const Extent& file, std::uint64_t header_address, const Shape& shape,
                               const Shape& chunk) {
  const auto root = chunk.empty() ? std::nullopt : tree_root(file, header_address);
  if (!root) return nullptr;
  ChunkKeys keys(chunk);
  if (!keys.can_cover(shape)) return nullptr;
  return ChunkTree(file, *root, std::move(keys));
}

}  // namespace adata::hdf5
