#include "store/codec/codec.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <optional>

#include "adata/error.hpp"
#include "store/codec/checksum.hpp"
#include "store/codec/compressors.hpp"

namespace adata {
namespace {

ByteView without_checksum(const Codec& codec, ByteView stored) {
  if (stored.size() < kChecksumSize) throw damaged("a chunk is too short for its checksum");
  const ByteView payload = stored.first(stored.size() - kChecksumSize);
  Checksum checksum(codec.kind);
  checksum.add(payload);
  checksum.verify(load<std::uint32_t>(stored.data() + payload.size()));
  return payload;
}

/// The size written, or nothing if `out` is too small.
std::optional<std::size_t> undo_into(const Codec& codec, ByteView stored, ByteSpan out) {
  if (codec.kind != Codec::Kind::Shuffle && !codec.is_checksum()) {
    return decompress(codec.kind, stored, out);
  }
  if (codec.is_checksum()) stored = without_checksum(codec, stored);
  if (stored.size() > out.size()) return std::nullopt;
  unshuffle(stored, codec.is_checksum() ? 1 : codec.width, out.data());
  return stored.size();
}

Bytes apply_codec(const Codec& codec, ByteView plain, std::size_t planes) {
  Bytes out;
  if (codec.kind == Codec::Kind::Shuffle) {
    out.resize(plain.size());
    shuffle(plain, codec.width, out.data());
  } else if (codec.kind == Codec::Kind::Crc32c) {
    Checksum checksum(codec.kind);
    checksum.add(plain);
    append(out, plain);
    append(out, bytes_of(checksum.value()));
  } else {
    out = compress(codec, plain, planes);
  }
  return out;
}

}  // namespace

std::string_view name_of(Codec::Kind kind) {
  constexpr std::array<std::string_view, 8> kNames{"shuffle", "gzip", "gzip",       "zstd",
                                                   "blosc",   "lzf",  "fletcher32", "crc32c"};
  return kNames.at(static_cast<std::size_t>(kind));
}

Bytes encode(const Codecs& codecs, ByteView plain) {
  Bytes encoded;
  if (codecs.empty()) append(encoded, plain);
  std::size_t planes = 1;
  for (const Codec& codec : codecs) {
    encoded = apply_codec(codec, plain, planes);
    planes = codec.kind == Codec::Kind::Shuffle ? codec.width : 1;
    plain = encoded;
  }
  return encoded;
}

void Decoder::decode(const Codecs& codecs, std::uint32_t skipped, ByteView stored, ByteSpan out) {
  // The last step writes straight to `out`; without codecs it is a plain copy.
  Codec last{Codec::Kind::Shuffle, 1};
  bool pending = false;
  for (std::size_t i = codecs.size(); i-- > 0;) {
    if (((skipped >> i) & 1U) != 0) continue;
    if (pending) stored = undo(last, stored, out.size() + kChecksumSize);
    last = codecs[i];
    pending = true;
  }
  if (undo_into(last, stored, out) != out.size()) {
    throw damaged(
        fmt::format("a chunk does not hold the {} bytes that its shape needs", out.size()));
  }
}

ByteView Decoder::decode(const Codecs& codecs, ByteView stored, std::size_t expected_size) {
  for (std::size_t i = codecs.size(); i-- > 0;) stored = undo(codecs[i], stored, expected_size);
  return stored;
}

ByteView Decoder::undo(const Codec& codec, ByteView stored, std::size_t expected_size) {
  if (codec.is_checksum()) return without_checksum(codec, stored);
  for (std::size_t room = std::max({expected_size, stored.size(), kKiB});; room *= 4) {
    spare_.clear();
    spare_.resize(std::min(room, most_bytes_));
    if (const auto size = undo_into(codec, stored, spare_)) {
      result_.swap(spare_);
      return ByteView(result_).first(*size);
    }
    if (room >= most_bytes_)
      throw damaged("a chunk expands past the limit of " + std::to_string(most_bytes_ / kMiB) +
                    " MiB");
  }
}

}  // namespace adata
