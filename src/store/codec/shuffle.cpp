#include "store/codec/shuffle.hpp"

namespace adata {
namespace {

template <class Loop>
void rearrange(ByteView from, std::size_t width, std::byte* to, Loop loop) {
  const std::size_t count = width > 1 ? from.size() / width : 0;
  with_constant_width(width, [&](auto planes) { loop(from.data(), to, count, planes); });
  copy_bytes(from.subspan(count * width), to + count * width);
}

}  // namespace

void shuffle(ByteView items, std::size_t width, std::byte* out) {
  rearrange(items, width, out,
            [](const std::byte* __restrict from, std::byte* __restrict to, std::size_t count,
               auto planes) {
              for (std::size_t plane = 0; plane < planes; ++plane) {
                for (std::size_t i = 0; i < count; ++i) {
                  to[plane * count + i] = from[i * planes + plane];
                }
              }
            });
}

void unshuffle(ByteView planes, std::size_t width, std::byte* out) {
  rearrange(planes, width, out,
            [](const std::byte* __restrict from, std::byte* __restrict to, std::size_t count,
               auto item_size) {
              for (std::size_t i = 0; i < count; ++i) {
                for (std::size_t plane = 0; plane < item_size; ++plane) {
                  to[i * item_size + plane] = from[plane * count + i];
                }
              }
            });
}

}  // namespace adata
