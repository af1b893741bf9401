#pragma once

#include "core/json.hpp"
#include "store/chunks/chunked_items.hpp"
#include "store/node.hpp"

namespace adata::zarr {

/// How a position in the grid of files becomes a key.
struct KeyEncoding {
  /// Whether keys begin with "c", as they do by default in v3.
  bool prefixed = false;
  std::string separator = ".";

  std::string key_for(const Shape& position) const;
};

struct Sharding {
  /// The part of the array in one file: a multiple of the chunk.
  Shape shape;
  Codecs index_codecs;
  bool index_first = false;
};

/// What .zarray or zarr.json says about an array.
struct ArrayMetadata {
  ChunkLayout layout;
  KeyEncoding keys;
  std::optional<Sharding> sharding;
  /// The array's axes in the order that chunks store them.
  std::vector<std::size_t> axis_order;

  Stored::Kind kind = Stored::Kind::Simple;
  /// Empty for variable-length text, which has no fixed-size items.
  std::vector<FieldType> fields;
  std::string text_fill;
};

/// Refuses unknown codecs by name, and throws Unsupported for data types that the model lacks.
ArrayMetadata parse_array_metadata(const Json& metadata, int version);

}  // namespace adata::zarr
