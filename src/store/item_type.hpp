#pragma once

#include <string>
#include <vector>

#include "adata/error.hpp"
#include "adata/summary.hpp"
#include "adata/values.hpp"

namespace adata {

/// How one value is laid out in stored bytes.
struct ItemType {
  /// A TextReference tells where in an HDF5 file the text lies.
  enum class Form { Number, ZeroPaddedText, SpacePaddedText, Utf32Text, TextReference };

  DType dtype = DType::UInt8;
  std::size_t size = 1;
  Form form = Form::Number;
  bool big_endian = false;

  /// Whether the stored bytes are already Values.
  bool is_native() const { return form == Form::Number && (!big_endian || size == 1); }
};

/// The members of an HDF5 enumeration, by ascending value.
struct Label {
  std::int64_t value;
  std::string name;
};
using Labels = std::vector<Label>;

/// A named part of a compound item, or the whole of a simple one.
struct FieldType {
  std::string name;
  std::size_t offset = 0;
  ItemType item;
  /// The axes that the field adds when each item holds an array.
  Shape inner;
  Labels labels;

  std::size_t size() const { return item.size * volume(inner); }
};

/// Interprets packed items. Text comes out as stored: pass it to `ensure_utf8`.
Values decode_items(const ItemType& type, ByteView items);

/// Escapes bytes that are not UTF-8, and warns if there were any.
void ensure_utf8(Values& values, const Origin& origin, Summary summary);

/// Reads `box` of a field, given a reader of whole items for the same box less its inner axes.
Values read_field_box(const Shape& inner, const Box& box,
                      const std::function<Values(const Box&)>& read_items);

}  // namespace adata
