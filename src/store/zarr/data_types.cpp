#include "store/zarr/data_types.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "core/text.hpp"

namespace adata::zarr {
namespace {

using Form = ItemType::Form;

Unsupported unknown_type(const Json& type) {
  return Unsupported(
      fmt::format("has the Zarr data type {}, which AnnData lacks", json_text(type)));
}

ItemType text_item(Form form, std::uint64_t size, bool big_endian = false) {
  if (size == 0 || size > 64 * kMiB) throw damaged("has text of an impossible width");
  return {DType::String, size, form, big_endian};
}

/// NumPy's notation, such as "<f4" or "|S12".
ItemType numpy_item(const Json& type) {
  const auto text = type.get<std::string>();
  std::uint32_t size = 0;
  const char* end = text.data() + text.size();
  if (text.size() < 3 || std::from_chars(&text[2], end, size).ptr != end) throw unknown_type(type);
  const bool big_endian = text[0] == '>';
  if (text[1] == 'S') return text_item(Form::ZeroPaddedText, size);
  if (text[1] == 'U') return text_item(Form::Utf32Text, std::uint64_t{4} * size, big_endian);
  const auto dtype = dtype_of_kind(text[1], size);
  if (!dtype || dtype == DType::String) throw unknown_type(type);
  return {*dtype, size, Form::Number, big_endian};
}

ItemType named_item(const Json& type) {
  const std::string name = name_in(type);
  if (const auto dtype = dtype_named(name); dtype && dtype != DType::String) {
    return {*dtype, size_of(*dtype)};
  }
  if (name != "fixed_length_utf32" && name != "null_terminated_bytes") throw unknown_type(type);
  return text_item(name == "fixed_length_utf32" ? Form::Utf32Text : Form::ZeroPaddedText,
                   type.at("configuration").at("length_bytes").get<std::uint64_t>());
}

/// The list of a record's members, or null for a plain type.
const Json* members_in(const Json& type, int version) {
  if (version == 2) return type.is_array() ? &type : nullptr;
  const bool record = name_in(type) == "struct" || name_in(type) == "structured";
  return record ? &type.at("configuration").at("fields") : nullptr;
}

void add_fields(const std::string& name, const Json& type, int version,
                std::vector<FieldType>& fields) {
  const Json* members = members_in(type, version);
  if (members == nullptr) {
    fields.push_back(
        {name, record_size(fields), version == 2 ? numpy_item(type) : named_item(type)});
    return;
  }
  if (members->empty()) throw unknown_type(type);
  for (const Json& member : *members) {
    const bool listed = member.is_array();
    const auto own_name = (listed ? member.at(0) : member.at("name")).get<std::string>();
    const std::size_t before = fields.size();
    add_fields(name.empty() ? own_name : name + "." + own_name,
               listed ? member.at(1) : member.at("data_type"), version, fields);
    if (listed && member.size() > 2) {
      if (fields.size() != before + 1) throw unknown_type(type);
      fields.back().inner = member[2].get<Shape>();
      Shape bytes = fields.back().inner;
      bytes.push_back(static_cast<Index>(fields.back().item.size));
      check_shape(bytes);
    }
  }
}

std::uint16_t nearest_half(double number) {
  if (std::isnan(number)) return 0x7e00;
  // Positive halves sort as their bits do, and 0x7c00 is infinity.
  std::uint16_t bits = 0;
  const auto distance = [&](int half) { return std::abs(half_to_float(half) - std::abs(number)); };
  while (bits < 0x7c00 && half_to_float(bits) < std::abs(number)) ++bits;
  if (bits > 0 && distance(bits - 1) < distance(bits)) --bits;
  return std::signbit(number) ? bits | 0x8000 : bits;
}

Values float_fill(const Json& fill, DType dtype) {
  double number = 0;
  if (!fill.is_string()) {
    number = fill.get<double>();
  } else if (const auto text = fill.get<std::string>(); text.starts_with("0x")) {
    std::uint64_t bits = 0;
    std::from_chars(&text[2], text.data() + text.size(), bits, 16);
    return decode_items({dtype, size_of(dtype)}, bytes_of(bits).first(size_of(dtype)));
  } else if (std::from_chars(text.data(), text.data() + text.size(), number).ec != std::errc()) {
    throw damaged(fmt::format("has the fill value {}, which is no number", text));
  }
  if (dtype == DType::Float16) return Values::of(dtype, std::vector{nearest_half(number)});
  return cast(Values::of(DType::Float64, std::vector{number}), dtype);
}

Bytes number_fill(const Json& fill, const ItemType& item) {
  Values values;
  if (is_complex(item.dtype)) {
    const DType part = item.dtype == DType::Complex64 ? DType::Float32 : DType::Float64;
    values = float_fill(fill.is_array() ? fill.at(0) : fill, part);
    values.append(float_fill(fill.is_array() ? fill.at(1) : Json(0), part));
  } else if (is_float(item.dtype)) {
    values = float_fill(fill, item.dtype);
  } else if (fill.is_number_integer()) {
    values = cast(Values::of(DType::UInt64, std::vector{fill.get<std::uint64_t>()}), item.dtype);
  } else {
    values =
        cast(float_fill(fill.is_boolean() ? Json(int{fill.get<bool>()}) : fill, DType::Float64),
             item.dtype);
  }
  // Swapping bytes is its own inverse, so decoding them puts them in the stored order.
  Bytes bytes;
  append(bytes, decode_items(item, values.bytes()).bytes());
  return bytes;
}

Bytes base64_fill(const Json& fill) {
  std::optional<Bytes> bytes = decode_base64(fill.get<std::string>());
  if (!bytes) throw damaged("has a fill value that is not base64");
  return std::move(*bytes);
}

Bytes item_fill(const Json& fill, const ItemType& item) {
  if (fill.is_null() || (item.form != Form::Number && !fill.is_string())) return {};
  if (item.form == Form::Number) return number_fill(fill, item);
  if (item.form != Form::Utf32Text) return base64_fill(fill);
  Bytes bytes;
  for (const std::uint32_t unit : to_code_points(fill.get<std::string>())) {
    append(bytes, bytes_of(item.big_endian ? __builtin_bswap32(unit) : unit));
  }
  return bytes;
}

Json item_json(const ItemType& item, int version) {
  if (item.form == Form::Utf32Text) {
    if (version == 2) return fmt::format("<U{}", item.size / 4);
    return {{"name", "fixed_length_utf32"}, {"configuration", {{"length_bytes", item.size}}}};
  }
  if (version == 3) return name_of(item.dtype);
  return fmt::format("{}{}{}", item.size == 1 ? '|' : '<', kind_of(item.dtype), item.size);
}

Json zero_json(DType dtype) {
  if (dtype == DType::String) return "";
  if (dtype == DType::Bool) return false;
  if (is_complex(dtype)) return Json::array({0.0, 0.0});
  return is_float(dtype) ? Json(0.0) : Json(0);
}

}  // namespace

std::string name_in(const Json& type) {
  return (type.is_object() ? type.at("name") : type).get<std::string>();
}

std::size_t record_size(const std::vector<FieldType>& fields) {
  return fields.empty() ? 0 : fields.back().offset + fields.back().size();
}

std::vector<FieldType> parse_data_type(const Json& type, int version) {
  std::vector<FieldType> fields;
  const bool variable = version == 2 ? type == "|O"
                                     : name_in(type) == "string" || name_in(type) == "bytes" ||
                                           name_in(type) == "variable_length_bytes";
  if (!variable) add_fields("", type, version, fields);
  return fields;
}

Bytes parse_fill_value(const Json& fill, const std::vector<FieldType>& fields, bool compound) {
  if (record_size(fields) > 256 * kMiB) throw damaged("has records of an impossible size");
  Bytes item(record_size(fields));
  std::ranges::fill(item, std::byte{0});
  const auto place = [&](std::size_t offset, std::size_t room, const Bytes& bytes) {
    copy_bytes(ByteView(bytes).first(std::min(room, bytes.size())), item.data() + offset);
  };
  if (compound && fill.is_string()) {
    place(0, item.size(), base64_fill(fill));
    return item;
  }
  for (const FieldType& field : fields) {
    place(field.offset, field.size(),
          item_fill(compound ? member_of(fill, field.name) : fill, field.item));
  }
  return item;
}

Json data_type_json(const std::vector<FieldType>& fields, bool compound, int version) {
  if (fields.empty()) return version == 2 ? "|O" : "string";
  if (!compound) return item_json(fields.front().item, version);
  Json members = Json::array();
  for (const FieldType& field : fields) {
    const Json type = item_json(field.item, version);
    members.push_back(version == 2 ? Json::array({field.name, type})
                                   : Json{{"name", field.name}, {"data_type", type}});
  }
  if (version == 2) return members;
  return {{"name", "struct"}, {"configuration", {{"fields", members}}}};
}

Json zero_fill_json(const std::vector<FieldType>& fields, bool compound, int version) {
  if (!compound) return zero_json(fields.empty() ? DType::String : fields.front().item.dtype);
  if (version == 2) return encode_base64(std::vector<std::byte>(record_size(fields)));
  Json zeros = Json::object();
  for (const FieldType& field : fields) zeros[field.name] = zero_json(field.item.dtype);
  return zeros;
}

}  // namespace adata::zarr
