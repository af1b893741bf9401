#include "core/base64.hpp"

#include <openssl/evp.h>

#include <memory>

namespace adata {

std::string encode_base64(ByteView bytes) {
  std::string text((bytes.size() + 2) / 3 * 4, '\0');
  EVP_EncodeBlock(reinterpret_cast<unsigned char*>(text.data()),
                  reinterpret_cast<const unsigned char*>(bytes.data()),
                  static_cast<int>(bytes.size()));
  return text;
}

std::optional<Bytes> decode_base64(std::string_view text) {
  const std::unique_ptr<EVP_ENCODE_CTX, decltype(&EVP_ENCODE_CTX_free)> state(EVP_ENCODE_CTX_new(),
                                                                              EVP_ENCODE_CTX_free);
  if (!state) throw std::bad_alloc();
  Bytes bytes(text.size() + 3);
  auto* out = reinterpret_cast<unsigned char*>(bytes.data());
  int size = 0;
  int last = 0;
  EVP_DecodeInit(state.get());
  if (EVP_DecodeUpdate(state.get(), out, &size, reinterpret_cast<const unsigned char*>(text.data()),
                       static_cast<int>(text.size())) < 0 ||
      EVP_DecodeFinal(state.get(), out + size, &last) < 0) {
    return std::nullopt;
  }
  bytes.resize(size + last);
  return bytes;
}

}  // namespace adata
