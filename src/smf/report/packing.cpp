#include "smf/report/packing.hpp"

#include "core/text.hpp"
#include "store/codec/codec.hpp"

namespace adata::smf::figures {

std::string packed(std::string_view bytes) {
  const Codec deflate{.kind = Codec::Kind::Zlib, .thorough = true};
  return encode_base64(encode({deflate}, std::as_bytes(std::span(bytes))));
}

void Numbers::add(Index number) {
  constexpr std::uint64_t kMore = 0x80;
  const auto doubled = static_cast<std::uint64_t>(number) << 1;
  std::uint64_t rest = number < 0 ? ~doubled : doubled;
  for (; rest >= kMore; rest >>= 7) bytes_ += static_cast<char>(rest | kMore);
  bytes_ += static_cast<char>(rest);
}

}  // namespace adata::smf::figures
