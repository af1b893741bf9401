#include "store/codec/compressors.hpp"

#include <blosc.h>
#include <fmt/format.h>
#include <libdeflate.h>
#include <zstd.h>
#include <zstd_errors.h>

#include <cerrno>
#include <memory>
#include <new>

#include "store/codec/deflate.hpp"

extern "C" {
#include <lzf.h>
}

namespace adata {
namespace {

template <class State, class Free>
auto owned(State* state, Free free_state) {
  if (state == nullptr) throw std::bad_alloc();
  return std::unique_ptr<State, Free>(state, free_state);
}

// libdeflate inflates faster than ISA-L, which in turn deflates three times faster.
std::optional<std::size_t> inflate_chunk(Codec::Kind kind, ByteView stored, ByteSpan out) {
  thread_local const auto state =
      owned(libdeflate_alloc_decompressor(), libdeflate_free_decompressor);
  const auto run =
      kind == Codec::Kind::Zlib ? libdeflate_zlib_decompress : libdeflate_gzip_decompress;
  std::size_t size = 0;
  switch (run(state.get(), stored.data(), stored.size(), out.data(), out.size(), &size)) {
    case LIBDEFLATE_SUCCESS: return size;
    case LIBDEFLATE_INSUFFICIENT_SPACE: return std::nullopt;
    default: throw undecodable(kind);
  }
}

std::size_t compress_zstd(ByteView plain, ByteSpan out) {
  thread_local const auto state = owned(ZSTD_createCCtx(), ZSTD_freeCCtx);
  ZSTD_CCtx_setParameter(state.get(), ZSTD_c_compressionLevel, kStatedLevel);
  ZSTD_CCtx_setParameter(state.get(), ZSTD_c_checksumFlag, 1);
  const std::size_t size =
      ZSTD_compress2(state.get(), out.data(), out.size(), plain.data(), plain.size());
  return ZSTD_isError(size) != 0 ? 0 : size;
}

std::optional<std::size_t> decompress_zstd(ByteView stored, ByteSpan out) {
  thread_local const auto state = owned(ZSTD_createDCtx(), ZSTD_freeDCtx);
  const std::size_t size =
      ZSTD_decompressDCtx(state.get(), out.data(), out.size(), stored.data(), stored.size());
  if (ZSTD_isError(size) == 0) return size;
  if (ZSTD_getErrorCode(size) == ZSTD_error_dstSize_tooSmall) return std::nullopt;
  throw undecodable(Codec::Kind::Zstd);
}

std::size_t compress_blosc(std::size_t width, ByteView plain, ByteSpan out) {
  const int size = blosc_compress_ctx(kBloscLevel, BLOSC_SHUFFLE, width, plain.size(), plain.data(),
                                      out.data(), out.size(), "lz4", 0, 1);
  return std::max(size, 0);
}

std::optional<std::size_t> decompress_blosc(ByteView stored, ByteSpan out) {
  std::size_t size = 0;
  if (blosc_cbuffer_validate(stored.data(), stored.size(), &size) != 0) {
    throw undecodable(Codec::Kind::Blosc);
  }
  if (size > out.size()) return std::nullopt;
  if (blosc_decompress_ctx(stored.data(), out.data(), size, 1) != static_cast<int>(size)) {
    throw undecodable(Codec::Kind::Blosc);
  }
  return size;
}

std::optional<std::size_t> decompress_lzf(ByteView stored, ByteSpan out) {
  if (stored.empty()) throw undecodable(Codec::Kind::Lzf);
  errno = 0;
  const std::size_t size = lzf_decompress(stored.data(), stored.size(), out.data(), out.size());
  if (size > 0) return size;
  if (errno == E2BIG) return std::nullopt;
  throw undecodable(Codec::Kind::Lzf);
}

}  // namespace

Bytes compress(const Codec& codec, ByteView plain, std::size_t planes) {
  // More than any of the libraries adds to incompressible bytes.
  thread_local Bytes room;
  room.clear();
  room.resize(plain.size() + plain.size() / 16 + kKiB);

  std::size_t size = 0;
  switch (codec.kind) {
    case Codec::Kind::Zlib:
    case Codec::Kind::Gzip: size = deflate_chunk(codec.kind, plain, planes, room); break;
    case Codec::Kind::Zstd: size = compress_zstd(plain, room); break;
    case Codec::Kind::Blosc: size = compress_blosc(codec.width, plain, room); break;
    case Codec::Kind::Lzf:
      size = lzf_compress(plain.data(), plain.size(), room.data(), room.size());
      break;
    default: break;
  }
  if (size == 0) throw std::logic_error(fmt::format("{} failed to compress", name_of(codec.kind)));
  Bytes stored;
  append(stored, ByteView(room).first(size));
  return stored;
}

std::optional<std::size_t> decompress(Codec::Kind kind, ByteView stored, ByteSpan out) {
  switch (kind) {
    case Codec::Kind::Zlib:
    case Codec::Kind::Gzip: return inflate_chunk(kind, stored, out);
    case Codec::Kind::Zstd: return decompress_zstd(stored, out);
    case Codec::Kind::Blosc: return decompress_blosc(stored, out);
    case Codec::Kind::Lzf: return decompress_lzf(stored, out);
    default: throw std::logic_error("not a compressor");
  }
}

Error undecodable(Codec::Kind kind) {
  return damaged(fmt::format("a chunk is not valid {} data", name_of(kind)));
}

}  // namespace adata
