#include "store/item_type.hpp"

#include <algorithm>

#include "core/text.hpp"

namespace adata {
namespace {

std::string decode_text(const ItemType& type, ByteView item) {
  if (type.form != ItemType::Form::Utf32Text) {
    std::string_view text = as_text(item);
    text = text.substr(0, text.find('\0'));
    if (type.form == ItemType::Form::SpacePaddedText) {
      text = text.substr(0, text.find_last_not_of(' ') + 1);
    }
    return std::string(text);
  }
  std::string text;
  for (std::size_t at = 0; at + 4 <= item.size(); at += 4) {
    const auto unit = load<std::uint32_t>(&item[at]);
    append_code_point(text, type.big_endian ? __builtin_bswap32(unit) : unit);
  }
  text.erase(text.find_last_not_of('\0') + 1);
  return text;
}

}  // namespace

Values decode_items(const ItemType& type, ByteView items) {
  Values values(type.dtype, static_cast<Index>(items.size() / type.size));
  if (type.form != ItemType::Form::Number) {
    for (std::string& text : values.strings()) {
      text = decode_text(type, items.first(type.size));
      items = items.subspan(type.size);
    }
    return values;
  }
  copy_bytes(items, values.bytes().data());
  if (type.big_endian) {
    const std::size_t width = is_complex(type.dtype) ? type.size / 2 : type.size;
    for (std::size_t at = 0; at < items.size(); at += width) {
      std::ranges::reverse(values.bytes().subspan(at, width));
    }
  }
  return values;
}

void ensure_utf8(Values& values, const Origin& origin, Summary summary) {
  bool escaped = false;
  for (std::string& text : values.strings()) escaped |= escape_invalid_utf8(text);
  if (!escaped) return;
  summary.warn(Code::Interpreted, origin.element, "bytes that are not UTF-8 are spelled \\xNN");
  summary.violation(Code::Encoding, origin.element, "has text that is not UTF-8");
}

Values read_field_box(const Shape& inner, const Box& box,
                      const std::function<Values(const Box&)>& read_items) {
  if (inner.empty()) return read_items(box);
  Box held = box;
  held.start.resize(box.start.size() - inner.size());
  held.count.resize(held.start.size());
  const Values items = read_items(held);

  held.start.resize(box.start.size(), 0);
  held.count.insert(held.count.end(), inner.begin(), inner.end());
  Values part(items.dtype(), volume(box.count));
  copy_overlap(items, held, part, box);
  return part;
}

}  // namespace adata
