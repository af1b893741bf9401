#include "store/codec/deflate.hpp"

#include <isa-l/igzip_lib.h>

#include <algorithm>
#include <array>
#include <memory>

#include "store/codec/compressors.hpp"

namespace adata {
namespace {

std::uint8_t* as_isal(const std::byte* bytes) {
  return reinterpret_cast<std::uint8_t*>(const_cast<std::byte*>(bytes));
}

/// Unless it is the last, the output ends on a byte boundary, ready for more blocks.
std::size_t deflate_blocks(ByteView plain, int framing, bool last, ByteSpan out) {
  struct Deflater {
    isal_zstream stream{};
    Buffer<std::uint8_t> work = Buffer<std::uint8_t>(ISAL_DEF_LVL1_DEFAULT);
  };
  thread_local const auto deflater = std::make_unique<Deflater>();
  isal_zstream& stream = deflater->stream;
  isal_deflate_stateless_init(&stream);
  stream.level = kStatedLevel;
  stream.level_buf = deflater->work.data();
  stream.level_buf_size = deflater->work.size();
  stream.gzip_flag = framing;
  stream.flush = last ? NO_FLUSH : FULL_FLUSH;
  stream.end_of_stream = last ? 1 : 0;
  stream.next_in = as_isal(plain.data());
  stream.avail_in = plain.size();
  stream.next_out = as_isal(out.data());
  stream.avail_out = out.size();
  return isal_deflate_stateless(&stream) == COMP_OK ? stream.total_out : 0;
}

std::size_t store_blocks(ByteView plain, bool last, ByteSpan out) {
  constexpr std::size_t kLongestBlock = 0xffff;
  std::size_t size = 0;
  while (!plain.empty()) {
    const auto length = static_cast<std::uint16_t>(std::min(plain.size(), kLongestBlock));
    out[size] = last && length == plain.size() ? std::byte{1} : std::byte{0};
    copy_bytes(bytes_of(std::array{length, static_cast<std::uint16_t>(~length)}), &out[size + 1]);
    copy_bytes(plain.first(length), &out[size + 5]);
    size += 5 + length;
    plain = plain.subspan(length);
  }
  return size;
}

/// Judged by deflating a sample from the middle, which must save less than a tenth.
bool is_noise(ByteView plane, ByteSpan room) {
  constexpr std::size_t kSample = 12 * kKiB;
  if (plane.size() < 2 * kSample) return false;
  const ByteView sample = plane.subspan((plane.size() - kSample) / 2, kSample);
  return deflate_blocks(sample, IGZIP_DEFLATE, true, room) > kSample / 10 * 9;
}

}  // namespace

std::size_t deflate_chunk(Codec::Kind framing, ByteView plain, std::size_t planes, ByteSpan out) {
  constexpr std::size_t kShortestPlane = 4 * kKiB;
  if (framing == Codec::Kind::Gzip) return deflate_blocks(plain, IGZIP_GZIP, true, out);
  if (planes <= 1 || plain.size() / planes < kShortestPlane) {
    return deflate_blocks(plain, IGZIP_ZLIB, true, out);
  }

  copy_bytes(kZlibHeader, out.data());
  std::size_t size = kZlibHeader.size();
  const std::size_t plane_size = plain.size() / planes;
  for (std::size_t i = 0; i < planes; ++i) {
    const bool last = i + 1 == planes;
    const ByteView plane = plain.subspan(i * plane_size, last ? std::dynamic_extent : plane_size);
    const ByteSpan room = out.subspan(size);
    const std::size_t added = is_noise(plane, room)
                                  ? store_blocks(plane, last, room)
                                  : deflate_blocks(plane, IGZIP_DEFLATE, last, room);
    if (added == 0) return 0;
    size += added;
  }
  const std::uint32_t adler =
      __builtin_bswap32(isal_adler32(1, as_isal(plain.data()), plain.size()));
  copy_bytes(bytes_of(adler), &out[size]);
  return size + sizeof adler;
}

}  // namespace adata
