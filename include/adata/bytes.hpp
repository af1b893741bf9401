#pragma once

#include <cstddef>
#include <cstring>
#include <memory>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

namespace adata {

inline constexpr std::size_t kKiB = 1024;
inline constexpr std::size_t kMiB = 1024 * kKiB;
inline constexpr std::size_t kGiB = 1024 * kMiB;

template <class T>
struct UninitialisedAllocator : std::allocator<T> {
  UninitialisedAllocator() = default;
  template <class U>
  explicit UninitialisedAllocator(const UninitialisedAllocator<U>& /*other*/) {}

  template <class U>
  void construct(U* /*place*/) {}
};

/// A vector of plain numbers whose new elements are left unset, for buffers about to be filled.
template <class T>
using Buffer = std::vector<T, UninitialisedAllocator<T>>;

using Bytes = Buffer<std::byte>;
using ByteView = std::span<const std::byte>;
using ByteSpan = std::span<std::byte>;

/// memcpy that accepts empty, hence possibly null, ranges.
inline void copy_bytes(ByteView from, void* to) {
  if (!from.empty()) std::memcpy(to, from.data(), from.size());
}

template <class T>
void append(Buffer<T>& buffer, std::type_identity_t<std::span<const T>> more) {
  const std::size_t used = buffer.size();
  buffer.resize(used + more.size());
  copy_bytes(std::as_bytes(more), buffer.data() + used);
}

/// Reads a little-endian value from any alignment.
template <class T>
T load(const std::byte* from) {
  T value;
  std::memcpy(&value, from, sizeof value);
  return value;
}

template <class T>
ByteView bytes_of(const T& value) {
  return std::as_bytes(std::span(&value, 1));
}

inline ByteView text_bytes(std::string_view text) { return std::as_bytes(std::span(text)); }

inline std::string_view as_text(ByteView bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

/// Calls `work(width)`, with the usual widths as constants so that its loops unroll and vectorise.
template <class Work>
void with_constant_width(std::size_t width, Work work) {
  switch (width) {
    case 1: return work(std::integral_constant<std::size_t, 1>());
    case 2: return work(std::integral_constant<std::size_t, 2>());
    case 4: return work(std::integral_constant<std::size_t, 4>());
    case 8: return work(std::integral_constant<std::size_t, 8>());
    default: return work(width);
  }
}

inline bool all_zero(ByteView bytes) {
  return bytes.empty() || (bytes[0] == std::byte{0} &&
                           std::memcmp(bytes.data(), bytes.data() + 1, bytes.size() - 1) == 0);
}

}  // namespace adata
