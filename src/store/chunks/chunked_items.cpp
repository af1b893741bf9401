#include "store/chunks/chunked_items.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "adata/error.hpp"
#include "store/chunks/copying.hpp"
#include "store/chunks/unpack.hpp"

namespace adata {
namespace {

/// Chunks up to this size are decoded as often as asked: that costs less than keeping track.
constexpr std::uint64_t kSmallChunk = 64 * kKiB;

/// Where `part` begins in a row-major box, unless its items lie apart there.
std::optional<Index> offset_if_one_run(const Box& part, const Box& box) {
  Index offset = 0;
  bool spans_rows = false;
  for (std::size_t axis = 0; axis < part.count.size(); ++axis) {
    if (spans_rows && part.count[axis] != box.count[axis]) return std::nullopt;
    spans_rows |= part.count[axis] > 1;
    offset = offset * box.count[axis] + part.start[axis] - box.start[axis];
  }
  return offset;
}

}  // namespace

/// The state of one call to `read`.
class ChunkedItems::BoxReader {
 public:
  BoxReader(const ChunkedItems& items, const Box& box, ByteSpan out)
      : items_(items), layout_(items.layout_), box_(box), out_(out) {}

  void read(const Box& chunk) {
    const Box part = intersect(chunk, box_);
    if (const auto plain = items_.on_disk(chunk, part)) return read_runs(*plain, chunk, part);
    const auto stored = items_.locate(chunk.start);
    if (!stored) return fill(part);

    stored_.clear();
    stored_.resize(stored->bytes.size);
    stored->bytes.read_into(stored_.data());
    if (const auto at = part == chunk ? offset_if_one_run(chunk, box_) : std::nullopt)
      return decoder_.decode(layout_.codecs, stored->skipped, stored_,
                             out_at(*at, volume(chunk.count)));
    plain_.resize(layout_.chunk_bytes());
    decoder_.decode(layout_.codecs, stored->skipped, stored_, plain_);
    copy_part(part, chunk, plain_.data(), box_, out_.data(), layout_.item_size);
  }

 private:
  ByteSpan out_at(Index at, Index length) const {
    return out_.subspan(at * layout_.item_size, length * layout_.item_size);
  }

  void fill(const Box& part) const {
    for_each_run(part, part, box_, [&](Index /*from*/, Index to, Index length) {
      const ByteSpan run = out_at(to, length);
      if (layout_.fill.empty()) return void(std::ranges::fill(run, std::byte{0}));
      copy_bytes(layout_.fill, run.data());
      for (std::size_t done = layout_.item_size; done < run.size(); done *= 2)
        copy_bytes(run.first(std::min(done, run.size() - done)), &run[done]);
    });
  }

  void read_runs(const Extent& plain, const Box& chunk, const Box& part) {
    // Runs in short rows lie so close that one read serves many of them.
    constexpr std::size_t kShortRow = 4 * kKiB;
    const bool read_ahead = chunk.count.size() > 1 && part.count.back() < chunk.count.back() &&
                            chunk.count.back() * layout_.item_size <= kShortRow;
    std::uint64_t held_from = 0;
    plain_.clear();
    for_each_run(part, chunk, box_, [&](Index from, Index to, Index length) {
      const ByteSpan target = out_at(to, length);
      const std::uint64_t offset = from * layout_.item_size;
      if (!read_ahead) return plain.read(offset, target);
      if (offset + target.size() > held_from + plain_.size()) {
        held_from = offset;
        plain_.resize(std::min(kSmallChunk, plain.size - offset));
        plain.read(offset, plain_);
      }
      std::memcpy(target.data(), plain_.data() + (offset - held_from), target.size());
    });
  }

  const ChunkedItems& items_;
  const ChunkLayout& layout_;
  const Box& box_;
  ByteSpan out_;
  Decoder decoder_;
  Bytes stored_;
  Bytes plain_;
};

void ChunkLayout::check() const {
  constexpr double kMaxEncodedChunk = 4.0 * kGiB;
  constexpr std::size_t kMaxItem = 256 * kMiB;
  constexpr std::size_t kMaxCodecs = 32;
  check_shape(chunk);
  if (chunk.size() != shape.size() || item_size > kMaxItem || codecs.size() > kMaxCodecs ||
      (volume(chunk) == 0 && volume(shape) > 0)) {
    throw damaged(fmt::format("has impossible chunks of {}", describe(chunk)));
  }
  const double bytes = static_cast<double>(volume(chunk)) * static_cast<double>(item_size);
  if (bytes > (codecs.empty() ? 0x1p60 : kMaxEncodedChunk)) {
    throw Error(Code::Limit,
                fmt::format("chunks of {} are past the limit of 4 GiB", describe(chunk)),
                "Write the file again with smaller chunks");
  }
}

ChunkedItems::ChunkedItems(ChunkLayout layout, ChunkLocator locate, Task& task)
    : layout_(std::move(layout)), locate_(std::move(locate)), task_(task.kept()) {
  layout_.check();
  if (all_zero(layout_.fill)) layout_.fill.clear();
}

bool ChunkedItems::oversized() const { return layout_.chunk_bytes() > kLargestHeldChunk; }

Shape ChunkedItems::grain() const {
  const bool decoded_whole =
      !oversized() && (!layout_.codecs.empty() || layout_.chunk_bytes() <= kSmallChunk);
  if (decoded_whole) return layout_.chunk;
  // Read from disk, any run of rows is cheap.
  Shape rows = layout_.chunk;
  if (!rows.empty()) rows[0] = 1;
  return rows;
}

bool ChunkedItems::stores_none_of(const Box& box) const {
  bool none = true;
  for_each_cell(box, layout_.chunk,
                [&](const Box& chunk) { none = none && !locate_(chunk.start); });
  return none;
}

void ChunkedItems::read(const Box& box, ByteSpan out) const {
  BoxReader reader(*this, box, out);
  for_each_cell(box, layout_.chunk, [&](const Box& chunk) { reader.read(chunk); });
}

std::optional<Extent> ChunkedItems::on_disk(const Box& chunk, const Box& part) const {
  if (layout_.chunk_bytes() <= kSmallChunk) return std::nullopt;
  if (layout_.codecs.empty()) {
    const auto stored = locate_(chunk.start);
    if (!stored) return std::nullopt;
    return stored->bytes.part(0, layout_.chunk_bytes());
  }

  // The two reads that meet inside a chunk cannot both take under a third of it.
  const bool sliver = 3 * volume(part.count) < volume(intersect(chunk, whole(layout_.shape)).count);
  if (!sliver && !oversized()) return std::nullopt;
  std::unique_lock all(mutex_);
  const auto [entry, first_read] = unpacked_.try_emplace(chunk.start);
  all.unlock();
  if (first_read && !oversized()) return std::nullopt;

  Unpacked& unpacked = entry->second;
  const std::scoped_lock one(unpacked.mutex);
  if (unpacked.items) return unpacked.items;
  if (const auto stored = locate_(chunk.start)) {
    unpacked.items = unpack_to_scratch(layout_.codecs, stored->skipped, stored->bytes,
                                       layout_.chunk_bytes(), *task_);
  }
  return unpacked.items;
}

std::shared_ptr<const ChunkedItems> contiguous_items(const Extent& bytes, const Shape& shape,
                                                     std::size_t item_size, Task& task) {
  return std::make_shared<ChunkedItems>(
      ChunkLayout{shape, shape, item_size}, [bytes](const Shape&) { return StoredChunk{bytes}; },
      task);
}

}  // namespace adata
