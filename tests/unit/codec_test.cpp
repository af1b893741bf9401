#include "store/codec/codec.hpp"

#include <zlib.h>

#include "core/file.hpp"
#include "store/chunks/chunked_items.hpp"
#include "store/chunks/unpack.hpp"
#include "store/codec/checksum.hpp"
#include "store/codec/short_inflate.hpp"
#include "support.hpp"

namespace adata::test {
namespace {

/// Items whose byte planes are, at random, noise, zeros or runs.
Bytes pick_items(std::size_t width, std::size_t count) {
  std::mt19937 random(pick(0, 1000));
  Bytes items(width * count);
  for (std::size_t plane = 0; plane < width; ++plane) {
    const Index kind = pick(0, 2);
    for (std::size_t i = 0; i < count; ++i) {
      items[i * width + plane] = std::byte(kind == 0 ? random() : kind == 1 ? 0 : i / 37);
    }
  }
  return items;
}

Codecs pick_codecs(std::size_t width) {
  using Kind = Codec::Kind;
  Codecs codecs;
  if (pick(0, 1) == 0) codecs.push_back({Kind::Shuffle, width});
  codecs.push_back(
      {*rc::gen::element(Kind::Zlib, Kind::Gzip, Kind::Zstd, Kind::Blosc, Kind::Lzf), width});
  if (pick(0, 1) == 0) codecs.push_back({Kind::Crc32c});
  return codecs;
}

}  // namespace

RC_GTEST_PROP(Codecs, DecodeWhatTheyEncodeInMemoryAndOnDisk, ()) {
  Task task({.threads = 1});
  const std::size_t width = pick(1, 9);
  const Bytes items = pick_items(width, pick(1, 30'000));
  const Codecs codecs = pick_codecs(width);
  const Bytes stored = encode(codecs, items);

  Decoder decoder;
  Bytes decoded(items.size());
  decoder.decode(codecs, 0, stored, decoded);
  RC_ASSERT(as_text(decoded) == as_text(items));
  RC_ASSERT(as_text(decoder.decode(codecs, stored)) == as_text(items));
  const Extent unpacked =
      unpack_to_scratch(codecs, 0, extent_in_memory(stored), items.size(), task);
  RC_ASSERT(as_text(unpacked.read_all()) == as_text(items));

  decoded.resize(items.size() + 1);
  RC_ASSERT_THROWS_AS(decoder.decode(codecs, 0, stored, decoded), Error);
}

RC_GTEST_PROP(Codecs, ZlibItselfReadsDeflateByPlanes, ()) {
  const std::size_t width = pick(2, 4);
  const Bytes items = pick_items(width, pick(1, 70'000));
  const Bytes stored = encode({{Codec::Kind::Shuffle, width}, {Codec::Kind::Zlib}}, items);
  Bytes planes(items.size());
  uLongf size = planes.size();
  RC_ASSERT(uncompress(reinterpret_cast<Bytef*>(planes.data()), &size,
                       reinterpret_cast<const Bytef*>(stored.data()), stored.size()) == Z_OK);
  Bytes decoded(size);
  unshuffle(planes, width, decoded.data());
  RC_ASSERT(as_text(decoded) == as_text(items));
}

RC_GTEST_PROP(ShortInflate, TakesWhatZlibMakesOfSparseChunks, ()) {
  std::mt19937 random(pick(0, 1'000'000));
  const std::size_t width = std::size_t{1} << pick(0, 3);
  std::vector<std::byte> items(4096 * width);
  for (int i = 0; i < 150; ++i) items[random() % 4096 * width] = std::byte(1 + random() % 3);
  // A pattern that repeats at any distance, up to the very end.
  const std::size_t period = pick(1, 70);
  const std::size_t start = items.size() - pick(100, 900);
  for (std::size_t at = start; at < items.size(); ++at)
    items[at] = at < start + period ? std::byte(random() % 2) : items[at - period];

  Bytes stored(compressBound(items.size()));
  uLongf size = stored.size();
  RC_ASSERT(compress2(reinterpret_cast<Bytef*>(stored.data()), &size,
                      reinterpret_cast<const Bytef*>(items.data()), items.size(),
                      static_cast<int>(pick(1, 9))) == Z_OK);
  stored.resize(size);
  std::vector<std::byte> out(items.size());
  RC_ASSERT(inflate_if_short(stored, out).value_or(0) == items.size());
  RC_ASSERT(as_text(out) == as_text(items));
  RC_ASSERT(!inflate_if_short(stored, ByteSpan(out).first(out.size() - 1)));
  RC_ASSERT(!inflate_if_short(ByteView(stored).first(size - pick(1, 20)), out));
  stored.back() ^= std::byte{1};
  RC_ASSERT(!inflate_if_short(stored, out));
}

TEST(Checksum, GivesTheStandardCrc32c) {
  Checksum checksum(Codec::Kind::Crc32c);
  checksum.add(text_bytes("123456789"));
  EXPECT_EQ(checksum.value(), 0xe3069283);
}

TEST(ChunkedItems, DecodesAChunkReadInSliversOnlyTwice) {
  Task task;
  constexpr Index kLength = 200'000;
  Bytes items(kLength);
  for (Index i = 0; i < kLength; ++i) items[i] = std::byte(i / 1000);
  const Codecs codecs{{Codec::Kind::Zlib}};
  int fetches = 0;
  const ChunkedItems array(
      {{kLength}, {kLength}, 1, codecs},
      [&](const Shape&) {
        ++fetches;
        return StoredChunk{extent_in_memory(encode(codecs, items))};
      },
      task);
  Bytes read(kLength);
  for (Index at = 0; at < kLength; at += 1000)
    array.read({{at}, {1000}}, ByteSpan(read).subspan(at, 1000));
  EXPECT_TRUE(read == items);
  EXPECT_EQ(fetches, 2);
}

}  // namespace adata::test
