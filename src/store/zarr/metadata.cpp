#include "store/zarr/metadata.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>

#include "store/zarr/data_types.hpp"

namespace adata::zarr {
namespace {

Error unknown_feature(std::string_view what, std::string_view name) {
  return Error(Code::Unsupported,
               fmt::format("uses the Zarr {} '{}', which adata does not read", what, name),
               "Write the store again with Zarr's defaults");
}

Codec byte_codec(std::string name, const Json& settings) {
  using Kind = Codec::Kind;
  if (name.starts_with("numcodecs.")) name = name.substr(name.find('.') + 1);
  if (name == "shuffle") {
    const Json& width = member_of(settings, "elementsize");
    return {Kind::Shuffle, width.is_null() ? 4U : width.get<std::uint16_t>()};
  }
  if (name == "zlib") return {Kind::Zlib};
  for (const Kind kind : {Kind::Gzip, Kind::Zstd, Kind::Blosc, Kind::Fletcher32, Kind::Crc32c}) {
    if (name == name_of(kind) && member_of(settings, "location") != "start") return {kind};
  }
  throw unknown_feature("codec", name);
}

bool is_text_codec(std::string_view name) { return name == "vlen-utf8" || name == "vlen-bytes"; }

class MetadataParser {
 public:
  explicit MetadataParser(const Json& metadata) : json_(metadata) {
    array_.layout.shape = json_.at("shape").get<Shape>();
    check_shape(array_.layout.shape);
    array_.axis_order.resize(array_.layout.shape.size());
    std::iota(array_.axis_order.begin(), array_.axis_order.end(), 0);
  }

  ArrayMetadata version_2() {
    set_type(json_.at("dtype"), 2);
    array_.layout.chunk = json_.at("chunks").get<Shape>();
    if (member_of(json_, "dimension_separator") == "/") array_.keys.separator = "/";
    if (member_of(json_, "order") == "F") std::ranges::reverse(array_.axis_order);

    Json steps = member_of(json_, "filters");
    if (const Json& compressor = member_of(json_, "compressor"); !compressor.is_null()) {
      steps.push_back(compressor);
    }
    for (const Json& step : steps) {
      const auto name = step.at("id").get<std::string>();
      has_text_codec_ = has_text_codec_ || is_text_codec(name);
      if (!is_text_codec(name)) array_.layout.codecs.push_back(byte_codec(name, step));
    }
    return finished();
  }

  ArrayMetadata version_3() {
    set_type(json_.at("data_type"), 3);
    const Json& grid = json_.at("chunk_grid");
    if (grid.at("name") != "regular")
      throw unknown_feature("chunk grid", grid["name"].get<std::string>());
    array_.layout.chunk = grid.at("configuration").at("chunk_shape").get<Shape>();
    for (const Json& transformer : member_of(json_, "storage_transformers")) {
      throw unknown_feature("storage transformer", transformer.at("name").get<std::string>());
    }
    set_keys(json_.at("chunk_key_encoding"));
    add_codecs(json_.at("codecs"));
    return finished();
  }

 private:
  void set_type(const Json& type, int version) {
    array_.fields = parse_data_type(type, version);
    const bool compound =
        type.is_array() || member_of(member_of(type, "configuration"), "fields").is_array();
    if (compound) array_.kind = Stored::Kind::Compound;
  }

  void set_keys(const Json& encoding) {
    const std::string name = name_in(encoding);
    if (name != "default" && name != "v2") throw unknown_feature("chunk key encoding", name);
    const Json& separator = member_of(member_of(encoding, "configuration"), "separator");
    array_.keys.prefixed = name == "default";
    array_.keys.separator = separator == "/" || (separator != "." && name == "default") ? "/" : ".";
  }

  void add_codecs(const Json& steps) {
    for (const Json& step : steps) {
      const std::string name = name_in(step);
      const Json& settings = member_of(step, "configuration");
      if (name == "sharding_indexed") {
        if (steps.size() != 1 || array_.sharding)
          throw unknown_feature("codec", "sharding within or beside other codecs");
        set_sharding(settings);
      } else if (name == "transpose") {
        transpose_axes(settings.at("order").get<std::vector<std::size_t>>());
      } else if (name == "bytes") {
        for (FieldType& field : array_.fields)
          field.item.big_endian = member_of(settings, "endian") == "big";
      } else if (is_text_codec(name)) {
        has_text_codec_ = true;
      } else {
        array_.layout.codecs.push_back(byte_codec(name, settings));
      }
    }
  }

  void set_sharding(const Json& settings) {
    Sharding sharding{std::exchange(array_.layout.chunk, settings.at("chunk_shape").get<Shape>())};
    sharding.index_first = member_of(settings, "index_location") == "start";
    for (const Json& step : settings.at("index_codecs")) {
      const std::string name = name_in(step);
      if (name == "crc32c") {
        sharding.index_codecs.push_back({Codec::Kind::Crc32c});
      } else if (name != "bytes" ||
                 member_of(member_of(step, "configuration"), "endian") == "big") {
        throw unknown_feature("shard index codec", name);
      }
    }
    check_shape(sharding.shape);
    const auto divides = [](Index shard, Index chunk) {
      return chunk > 0 && shard > 0 && shard % chunk == 0;
    };
    if (!std::ranges::equal(sharding.shape, array_.layout.chunk, divides)) {
      throw damaged("has shards that are not whole numbers of chunks");
    }
    array_.sharding = std::move(sharding);
    add_codecs(settings.at("codecs"));
  }

  void transpose_axes(std::vector<std::size_t> order) {
    if (!std::ranges::is_permutation(order, array_.axis_order))
      throw damaged("has an impossible order of axes");
    for (std::size_t& axis : order) axis = array_.axis_order[axis];
    array_.axis_order = std::move(order);
  }

  ArrayMetadata finished() {
    ChunkLayout& layout = array_.layout;
    if (has_text_codec_ != array_.fields.empty())
      throw damaged("has codecs that do not suit its data type");
    layout.item_size = record_size(array_.fields);
    layout.check();
    const Json& fill = member_of(json_, "fill_value");
    if (!array_.fields.empty()) {
      layout.fill = parse_fill_value(fill, array_.fields, array_.kind == Stored::Kind::Compound);
    } else if (fill.is_string()) {
      array_.text_fill = fill.get<std::string>();
    }
    return std::move(array_);
  }

  const Json& json_;
  ArrayMetadata array_;
  bool has_text_codec_ = false;
};

}  // namespace

std::string KeyEncoding::key_for(const Shape& position) const {
  if (position.empty()) return prefixed ? "c" : "0";
  return fmt::format("{}{}", prefixed ? "c" + separator : "", fmt::join(position, separator));
}

ArrayMetadata parse_array_metadata(const Json& metadata, int version) {
  try {
    MetadataParser parser(metadata);
    return version == 2 ? parser.version_2() : parser.version_3();
  } catch (const Json::exception& mistake) {
    const std::string_view what = mistake.what();
    throw damaged(
        fmt::format("its Zarr metadata is not valid ({})", what.substr(what.find("] ") + 2)));
  }
}

}  // namespace adata::zarr
