#include "store/hdf5/types.hpp"

#include <algorithm>
#include <array>

#include "core/text.hpp"
#include "store/hdf5/text_heap.hpp"

namespace adata::hdf5 {
namespace {

Unsupported unsupported_type(std::string_view what) {
  return Unsupported("holds " + std::string(what) + ", which AnnData has no type for");
}

Handle half_type() {
  Handle type(H5Tcopy(H5T_IEEE_F32LE));
  checked(H5Tset_fields(type, 15, 10, 5, 0, 10));
  checked(H5Tset_size(type, 2));
  checked(H5Tset_ebias(type, 15));
  return type;
}

Handle bool_type() {
  Handle type(H5Tenum_create(H5T_STD_I8LE));
  const std::array<std::int8_t, 2> values{0, 1};
  checked(H5Tenum_insert(type, "FALSE", values.data()));
  checked(H5Tenum_insert(type, "TRUE", &values[1]));
  return type;
}

Handle complex_type(DType dtype) {
  const hid_t part = dtype == DType::Complex64 ? H5T_IEEE_F32LE : H5T_IEEE_F64LE;
  Handle type(H5Tcreate(H5T_COMPOUND, size_of(dtype)));
  checked(H5Tinsert(type, "r", 0, part));
  checked(H5Tinsert(type, "i", size_of(dtype) / 2, part));
  return type;
}

Handle text_type() {
  Handle type(H5Tcopy(H5T_C_S1));
  checked(H5Tset_size(type, H5T_VARIABLE));
  checked(H5Tset_cset(type, H5T_CSET_UTF8));
  return type;
}

std::string member_name(hid_t type, int member) {
  const std::unique_ptr<char, decltype(&H5free_memory)> held(H5Tget_member_name(type, member),
                                                             H5free_memory);
  if (!held) throw last_failure(Action::Read);
  return held.get();
}

Leaf leaf_of(ItemType item, Handle memory_type, bool as_stored = true) {
  return {.field = {.item = item}, .as_stored = as_stored, .memory_type = std::move(memory_type)};
}

Leaf number_leaf(hid_t type) {
  const std::size_t size = H5Tget_size(type);
  const H5T_class_t type_class = H5Tget_class(type);
  const char kind = type_class == H5T_FLOAT                                       ? 'f'
                    : type_class == H5T_INTEGER && H5Tget_sign(type) == H5T_SGN_2 ? 'i'
                                                                                  : 'u';
  if (size > 8) throw unsupported_type("numbers wider than 64 bits");
  if (const auto dtype = dtype_of_kind(kind, size)) {
    const bool big_endian = H5Tget_order(type) == H5T_ORDER_BE;
    const Handle usual = type_for(*dtype);
    if (big_endian) checked(H5Tset_order(usual, H5T_ORDER_BE));
    if (type_class == H5T_BITFIELD || H5Tequal(type, usual) > 0) {
      return leaf_of({*dtype, size, ItemType::Form::Number, big_endian}, Handle(H5Tcopy(type)));
    }
  }
  // An odd width or precision, which HDF5 can convert to the next type up.
  const DType wider = kind == 'f' ? DType::Float64
                                  : dtype_of_kind(kind, std::bit_ceil(size)).value_or(DType::Int64);
  return leaf_of({wider, size_of(wider)}, type_for(wider), false);
}

Leaf enum_leaf(hid_t type) {
  const Handle base(H5Tget_super(type));
  // hdf5r declares only the bits that its levels need. The others are zero, so they can be read
  // too.
  if (H5Tget_sign(base) == H5T_SGN_NONE && H5Tget_offset(base) == 0) {
    checked(H5Tset_precision(base, 8 * H5Tget_size(base)));
  }
  Leaf leaf = number_leaf(base);
  if (!leaf.as_stored) throw unsupported_type("an enumeration of odd width");
  leaf.memory_type = Handle(H5Tcopy(type));
  Labels& labels = leaf.field.labels;
  for (int i = 0, count = checked(H5Tget_nmembers(type)); i < count; ++i) {
    Bytes stored(leaf.field.item.size);
    checked(H5Tget_member_value(type, i, stored.data()));
    const Values value = cast(decode_items(leaf.field.item, stored), DType::Int64);
    labels.push_back({value.as<std::int64_t>()[0], member_name(type, i)});
    escape_invalid_utf8(labels.back().name);
  }
  std::ranges::sort(labels, {}, &Label::value);
  if (leaf.field.item.size == 1 && labels.size() == 2 && labels[0].value == 0 &&
      labels[0].name == "FALSE" && labels[1].value == 1 && labels[1].name == "TRUE") {
    leaf.field.item.dtype = DType::Bool;
    labels.clear();
  }
  return leaf;
}

Leaf text_leaf(hid_t type) {
  const auto form = H5Tget_strpad(type) == H5T_STR_SPACEPAD ? ItemType::Form::SpacePaddedText
                                                            : ItemType::Form::ZeroPaddedText;
  Leaf leaf = leaf_of({DType::String, H5Tget_size(type), form}, Handle(H5Tcopy(type)));
  leaf.variable_text = checked(H5Tis_variable_str(type)) > 0;
  leaf.as_stored = !leaf.variable_text;
  return leaf;
}

/// h5py stores a complex number as a compound of the floats "r" and "i".
std::optional<DType> complex_dtype(hid_t type) {
  if (H5Tget_class(type) != H5T_COMPOUND || H5Tget_nmembers(type) != 2 ||
      member_name(type, 0) != "r" || member_name(type, 1) != "i" ||
      H5Tget_member_class(type, 0) != H5T_FLOAT || H5Tget_member_class(type, 1) != H5T_FLOAT) {
    return std::nullopt;
  }
  return dtype_of_kind('c', H5Tget_size(type));
}

Leaf simple_leaf(hid_t type) {
  if (const auto dtype = complex_dtype(type)) {
    Handle usual = type_for(*dtype);
    const bool as_stored = H5Tequal(type, usual) > 0;
    return leaf_of({*dtype, size_of(*dtype)}, std::move(usual), as_stored);
  }
  switch (H5Tget_class(type)) {
    case H5T_INTEGER:
    case H5T_BITFIELD:
    case H5T_FLOAT: return number_leaf(type);
    case H5T_ENUM: return enum_leaf(type);
    case H5T_STRING: return text_leaf(type);
    case H5T_ARRAY: {
      Leaf leaf = simple_leaf(Handle(H5Tget_super(type)));
      std::vector<hsize_t> inner(checked(H5Tget_array_ndims(type)));
      checked(H5Tget_array_dims2(type, inner.data()));
      leaf.field.inner.insert(leaf.field.inner.begin(), inner.begin(), inner.end());
      check_shape(leaf.field.inner);
      leaf.memory_type = Handle(H5Tarray_create2(leaf.memory_type, inner.size(), inner.data()));
      return leaf;
    }
    case H5T_VLEN: throw unsupported_type("ragged arrays");
    case H5T_REFERENCE: throw unsupported_type("HDF5 references");
    case H5T_COMPOUND: throw unsupported_type("arrays of records within records");
    default: throw unsupported_type("opaque HDF5 values");
  }
}

bool is_record(hid_t type) { return H5Tget_class(type) == H5T_COMPOUND && !complex_dtype(type); }

std::vector<Leaf> leaves_of(hid_t type) {
  std::vector<Leaf> leaves;
  if (!is_record(type)) {
    leaves.push_back(simple_leaf(type));
    return leaves;
  }
  for (int i = 0, count = checked(H5Tget_nmembers(type)); i < count; ++i) {
    const std::string name = member_name(type, i);
    for (Leaf& leaf : leaves_of(Handle(H5Tget_member_type(type, i)))) {
      leaf.field.name = leaf.field.name.empty() ? name : name + "." + leaf.field.name;
      escape_invalid_utf8(leaf.field.name);
      leaf.field.offset += H5Tget_member_offset(type, i);
      Handle alone(H5Tcreate(H5T_COMPOUND, H5Tget_size(leaf.memory_type)));
      checked(H5Tinsert(alone, name.c_str(), 0, leaf.memory_type));
      leaf.memory_type = std::move(alone);
      leaves.push_back(std::move(leaf));
    }
  }
  return leaves;
}

}  // namespace

StoredType analyse_type(hid_t type) {
  return {is_record(type) ? Stored::Kind::Compound : Stored::Kind::Simple, leaves_of(type)};
}

Values read_leaf(const Leaf& leaf, Index count, const std::function<herr_t(hid_t, void*)>& read) {
  Bytes items(count * leaf.field.size());
  std::ranges::fill(items, std::byte{0});
  if (!items.empty()) checked(read(leaf.memory_type, items.data()));
  if (!leaf.variable_text) return decode_items(leaf.field.item, items);

  Values values(DType::String, count * volume(leaf.field.inner));
  const std::byte* pointer = items.data();
  for (std::string& text : values.strings()) {
    if (char* held = load<char*>(pointer)) {
      text = held;
      H5free_memory(held);
    }
    pointer += sizeof(char*);
  }
  return values;
}

Handle type_for(DType dtype) {
  const auto copy = [](hid_t type) { return Handle(H5Tcopy(type)); };
  switch (dtype) {
    case DType::Bool: return bool_type();
    case DType::Int8: return copy(H5T_STD_I8LE);
    case DType::Int16: return copy(H5T_STD_I16LE);
    case DType::Int32: return copy(H5T_STD_I32LE);
    case DType::Int64: return copy(H5T_STD_I64LE);
    case DType::UInt8: return copy(H5T_STD_U8LE);
    case DType::UInt16: return copy(H5T_STD_U16LE);
    case DType::UInt32: return copy(H5T_STD_U32LE);
    case DType::UInt64: return copy(H5T_STD_U64LE);
    case DType::Float16: return half_type();
    case DType::Float32: return copy(H5T_IEEE_F32LE);
    case DType::Float64: return copy(H5T_IEEE_F64LE);
    case DType::Complex64:
    case DType::Complex128: return complex_type(dtype);
    case DType::String: break;
  }
  return text_type();
}

Handle padded_text_type(std::size_t width) {
  Handle type(H5Tcopy(H5T_C_S1));
  checked(H5Tset_size(type, width));
  checked(H5Tset_strpad(type, H5T_STR_NULLPAD));
  return type;
}

Values padded_to(std::size_t width, const Values& texts) {
  Values items = Values::zeros(DType::UInt8, texts.size() * static_cast<Index>(width));
  std::byte* out = items.bytes().data();
  for (const std::string& text : texts.strings()) {
    check_storable(text);
    if (text.size() > width) throw changed_while_read();
    copy_bytes(text_bytes(text), std::exchange(out, out + width));
  }
  return items;
}

MemoryImage::MemoryImage(const Values& values) : numbers_(values.bytes()) {
  for (const std::string& text : values.strings()) {
    check_storable(text);
    strings_.push_back(text.c_str());
  }
}

}  // namespace adata::hdf5
