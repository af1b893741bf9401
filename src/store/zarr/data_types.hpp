#pragma once

#include "core/json.hpp"
#include "store/item_type.hpp"

// Zarr's data types and fill values. A plain type is one field without a name.
namespace adata::zarr {

/// The name of a data type, codec or encoding, which v3 gives bare or as an object's "name".
std::string name_in(const Json& type);

/// No fields means variable-length text.
std::vector<FieldType> parse_data_type(const Json& type, int version);

/// The bytes of one item; empty for zeros.
Bytes parse_fill_value(const Json& fill, const std::vector<FieldType>& fields, bool compound);

/// Fields must be little-endian numbers or UTF-32 text.
Json data_type_json(const std::vector<FieldType>& fields, bool compound, int version);

/// The fill value whose bytes are all zero.
Json zero_fill_json(const std::vector<FieldType>& fields, bool compound, int version);

std::size_t record_size(const std::vector<FieldType>& fields);

}  // namespace adata::zarr
