#include "store/chunks/unpack.hpp"

#include <zlib.h>
#include <zstd.h>

#include <algorithm>

#include "runtime/scratch.hpp"
#include "store/codec/checksum.hpp"
#include "store/codec/compressors.hpp"

namespace adata {
namespace {

constexpr std::size_t kStreamPiece = 512 * kKiB;

/// Scratch space that is filled from the front.
class Spill {
 public:
  Spill(std::uint64_t room, Task& task)
      : space_(task.runtime().scratch().allocate(room)), room_(room), task_(task) {}

  void append(ByteView bytes) {
    task_.check_cancelled();
    if (bytes.size() > room_ - size_) throw damaged("a chunk is larger than its shape allows");
    if (!all_zero(bytes)) space_->write(size_, bytes);
    size_ += bytes.size();
  }

  Extent extent() const { return space_->extent().part(0, size_); }

 private:
  std::shared_ptr<Scratch::Space> space_;
  std::uint64_t room_;
  std::uint64_t size_ = 0;
  Task& task_;
};

void stream_inflate(Codec::Kind kind, const Extent& stored, Spill& spill) {
  constexpr int kGzipFraming = 16;
  z_stream stream{};
  if (inflateInit2(&stream, MAX_WBITS + (kind == Codec::Kind::Gzip ? kGzipFraming : 0)) != Z_OK) {
    throw std::bad_alloc();
  }
  const std::unique_ptr<z_stream, decltype(&inflateEnd)> closer(&stream, inflateEnd);
  Bytes out(kStreamPiece);
  int status = Z_OK;
  for_each_piece(stored, [&](ByteView piece) {
    stream.next_in = reinterpret_cast<Bytef*>(const_cast<std::byte*>(piece.data()));
    stream.avail_in = piece.size();
    while (status != Z_STREAM_END && (stream.avail_in > 0 || stream.avail_out == 0)) {
      stream.next_out = reinterpret_cast<Bytef*>(out.data());
      stream.avail_out = out.size();
      status = inflate(&stream, Z_NO_FLUSH);
      if (status != Z_OK && status != Z_STREAM_END && status != Z_BUF_ERROR)
        throw undecodable(kind);
      spill.append(ByteView(out).first(out.size() - stream.avail_out));
    }
  });
  if (status != Z_STREAM_END) throw undecodable(kind);
}

void stream_zstd(const Extent& stored, Spill& spill) {
  const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> state(ZSTD_createDCtx(),
                                                                   ZSTD_freeDCtx);
  if (!state) throw std::bad_alloc();
  Bytes out(kStreamPiece);
  std::size_t unfinished = 1;
  for_each_piece(stored, [&](ByteView piece) {
    // zstd holds back the last input byte until all output is flushed.
    for (ZSTD_inBuffer input{piece.data(), piece.size(), 0}; input.pos < input.size;) {
      ZSTD_outBuffer output{out.data(), out.size(), 0};
      unfinished = ZSTD_decompressStream(state.get(), &output, &input);
      if (ZSTD_isError(unfinished) != 0) throw undecodable(Codec::Kind::Zstd);
      spill.append(ByteView(out).first(output.pos));
    }
  });
  if (unfinished != 0) throw undecodable(Codec::Kind::Zstd);
}

void stream_unshuffle(std::size_t width, const Extent& stored, Spill& spill) {
  const std::uint64_t items = stored.size / width;
  const std::uint64_t step = std::max<std::uint64_t>(kStreamPiece / width, 1);
  for (std::uint64_t first = 0; first < items; first += step) {
    const std::size_t count = std::min(step, items - first);
    Bytes planes(count * width);
    for (std::size_t plane = 0; plane < width; ++plane) {
      stored.read(plane * items + first, ByteSpan(planes).subspan(plane * count, count));
    }
    Bytes out(planes.size());
    unshuffle(planes, width, out.data());
    spill.append(out);
  }
  spill.append(stored.part(items * width, stored.size - items * width).read_all());
}

Extent checked_payload(Codec::Kind kind, const Extent& stored) {
  Extent payload = stored.part(0, stored.size - kChecksumSize);
  Checksum checksum(kind);
  for_each_piece(payload, [&](ByteView piece) { checksum.add(piece); });
  checksum.verify(load<std::uint32_t>(stored.part(payload.size, kChecksumSize).read_all().data()));
  return payload;
}

Extent unpack_step(const Codec& codec, const Extent& stored, std::uint64_t size, Task& task) {
  if (codec.is_checksum()) return checked_payload(codec.kind, stored);
  // Steps in between may be somewhat larger than the result.
  Spill spill(size + size / 8 + kKiB, task);
  switch (codec.kind) {
    case Codec::Kind::Zlib:
    case Codec::Kind::Gzip: stream_inflate(codec.kind, stored, spill); break;
    case Codec::Kind::Zstd: stream_zstd(stored, spill); break;
    case Codec::Kind::Shuffle:
      stream_unshuffle(std::max<std::size_t>(codec.width, 1), stored, spill);
      break;
    default: spill.append(Decoder().decode({codec}, stored.read_all(), size + kChecksumSize));
  }
  return spill.extent();
}

}  // namespace

Extent unpack_to_scratch(const Codecs& codecs, std::uint32_t skipped, Extent stored,
                         std::uint64_t size, Task& task) {
  if (size <= kLargestHeldChunk) {  // In one piece it is three times faster.
    Bytes plain(size);
    Decoder().decode(codecs, skipped, stored.read_all(), plain);
    Spill spill(size, task);
    spill.append(plain);
    return spill.extent();
  }
  for (std::size_t i = codecs.size(); i-- > 0;) {
    if (((skipped >> i) & 1U) == 0) stored = unpack_step(codecs[i], stored, size, task);
  }
  if (stored.size != size) throw damaged("a chunk does not hold as many values as its shape needs");
  return stored;
}

}  // namespace adata
