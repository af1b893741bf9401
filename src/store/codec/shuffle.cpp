#include "core/simd.hpp"
#include "store/codec/codec.hpp"

// Highway compiles the kernel once per instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "store/codec/shuffle.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace adata::HWY_NAMESPACE {

template <std::size_t kWidth>
using Constant = std::integral_constant<std::size_t, kWidth>;

/// Plain loops, which the compiler vectorises once it knows the width.
template <class Width>
HWY_INLINE void move_bytes(const std::byte* HWY_RESTRICT from, std::byte* HWY_RESTRICT to,
                           std::size_t count, Width width, bool to_planes) {
  if (to_planes) {
    for (std::size_t plane = 0; plane < width; ++plane) {
      for (std::size_t i = 0; i < count; ++i) to[plane * count + i] = from[i * width + plane];
    }
    return;
  }
  for (std::size_t i = 0; i < count; ++i) {
    for (std::size_t plane = 0; plane < width; ++plane)
      to[i * width + plane] = from[plane * count + i];
  }
}

void rearrange(ByteView from, std::size_t width, std::byte* to, bool to_planes) {
  const std::size_t count = width > 1 ? from.size() / width : 0;
  switch (width) {
    case 2: move_bytes(from.data(), to, count, Constant<2>(), to_planes); break;
    case 4: move_bytes(from.data(), to, count, Constant<4>(), to_planes); break;
    case 8: move_bytes(from.data(), to, count, Constant<8>(), to_planes); break;
    default: move_bytes(from.data(), to, count, width, to_planes);
  }
  copy_bytes(from.subspan(count * width), to + count * width);
}

}  // namespace adata::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace adata {

void shuffle(ByteView items, std::size_t width, std::byte* out) {
  ADATA_DISPATCH(rearrange)(items, width, out, true);
}

void unshuffle(ByteView planes, std::size_t width, std::byte* out) {
  ADATA_DISPATCH(rearrange)(planes, width, out, false);
}

}  // namespace adata
#endif
