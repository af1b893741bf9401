#include "store/zarr/text_chunks.hpp"

#include "adata/views.hpp"

namespace adata::zarr {
namespace {

/// Copies out only the strings that lie in `box`.
void unpack_text(ByteView packed, const Box& chunk, const Box& box, std::vector<std::string>& out) {
  const auto take = [&](std::size_t size) {
    if (size > packed.size()) throw damaged("a chunk of text is cut short");
    return std::exchange(packed, packed.subspan(size)).first(size);
  };
  const auto take_number = [&] { return load<std::uint32_t>(take(sizeof(std::uint32_t)).data()); };
  if (take_number() != volume(chunk.count))
    throw damaged("a chunk has the wrong number of strings");

  Index next = 0;
  for_each_run(intersect(chunk, box), chunk, box, [&](Index from, Index to, Index length) {
    for (; next < from; ++next) take(take_number());
    for (; next < from + length; ++next) out[to + next - from] = as_text(take(take_number()));
  });
}

}  // namespace

ArrayPtr text_array(const ChunkLayout& layout, ChunkLocator locate, std::string fill,
                    const Origin& origin, Task& task) {
  const auto read = [layout, origin, summary = task.summary(), find = std::move(locate),
                     absent = std::move(fill)](const Box& box) {
    Values values(std::vector<std::string>(volume(box.count), absent));
    Decoder decoder;
    within(origin, [&] {
      for_each_cell(box, layout.chunk, [&](const Box& chunk) {
        const auto stored = find(chunk.start);
        if (!stored) return;
        const Bytes bytes = stored->bytes.read_all();
        unpack_text(decoder.decode(layout.codecs, bytes, 8 * bytes.size()), chunk, box,
                    values.strings());
      });
    });
    ensure_utf8(values, origin, summary);
    return values;
  };
  return computed(DType::String, layout.shape, layout.chunk, read);
}

Bytes pack_text(const std::vector<std::string>& strings) {
  Bytes packed;
  append(packed, bytes_of(static_cast<std::uint32_t>(strings.size())));
  for (const std::string& text : strings) {
    append(packed, bytes_of(static_cast<std::uint32_t>(text.size())));
    append(packed, text_bytes(text));
  }
  return packed;
}

}  // namespace adata::zarr
