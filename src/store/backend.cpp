#include "store/backend.hpp"

#include <algorithm>

#include "store/chunks/copying.hpp"

namespace adata {
namespace {

bool is_all_fill(ByteView items, ByteView fill) {
  if (fill.empty()) return all_zero(items);
  return std::ranges::equal(items.first(fill.size()), fill) &&
         std::memcmp(items.data(), items.data() + fill.size(), items.size() - fill.size()) == 0;
}

}  // namespace

Codecs best_for(ByteView sample, const std::vector<Codecs>& choices) {
  const Codecs* best = &choices.front();
  if (choices.size() == 1 || sample.size() < kCodecSample / 4) return *best;
  sample = sample.first(std::min(sample.size(), kCodecSample));
  std::size_t to_beat = encode(*best, sample).size() * 19 / 20;
  for (const Codecs& codecs : std::span(choices).subspan(1)) {
    const std::size_t size = encode(codecs, sample).size();
    if (size >= to_beat) continue;
    best = &codecs;
    to_beat = size;
  }
  return *best;
}

Bytes interleave(const std::vector<ByteView>& fields, Index count) {
  constexpr Index kTile = 64;  // Records that stay cached while every field is copied into them.
  std::size_t record_size = 0;
  for (const ByteView field : fields) record_size += field.size() / count;

  Bytes records(record_size * count);
  for (Index tile = 0; tile < count; tile += kTile) {
    std::byte* to = records.data() + tile * record_size;
    for (const ByteView field : fields) {
      const std::size_t size = field.size() / count;
      copy_strided(field.data() + tile * size, size, to, record_size, size,
                   std::min(kTile, count - tile));
      to += size;
    }
  }
  return records;
}

std::vector<EncodedChunk> encode_chunks(const ArraySpec& spec, const Box& block, ByteView items) {
  const std::size_t item_size = items.size() / volume(block.count);
  std::vector<EncodedChunk> chunks;
  Bytes gathered;
  for_each_cell(block, spec.chunk, [&](const Box& chunk) {
    ByteView plain = items;
    if (chunk != block) {
      const Box part = intersect(chunk, block);
      gathered.resize(volume(chunk.count) * item_size);
      if (part != chunk) std::ranges::fill(gathered, std::byte{0});
      copy_part(part, block, items.data(), chunk, gathered.data(), item_size);
      plain = gathered;
    }
    if (!is_all_fill(plain, spec.fill.bytes()))
      chunks.push_back({chunk.start, encode(spec.codecs, plain)});
  });
  return chunks;
}

OrderedQueue::Finish in_turn(std::vector<OrderedQueue::Finish> writes) {
  return [all = std::move(writes)] {
    for (const OrderedQueue::Finish& write : all) {
      if (write) write();
    }
  };
}

OrderedQueue::Finish putting(ArraySink& sink, std::vector<EncodedChunk> chunks) {
  if (chunks.empty()) return [] {};
  ChunkBatch batch;
  std::size_t total = 0;
  for (EncodedChunk& chunk : chunks) {
    batch.chunks.push_back({std::move(chunk.origin), chunk.bytes.size()});
    total += chunk.bytes.size();
  }
  batch.bytes = std::move(chunks.front().bytes);
  batch.bytes.reserve(total);
  for (const EncodedChunk& chunk : std::span(chunks).subspan(1)) append(batch.bytes, chunk.bytes);
  return [&sink, ready = std::move(batch)]() mutable { sink.put(std::move(ready)); };
}

}  // namespace adata
