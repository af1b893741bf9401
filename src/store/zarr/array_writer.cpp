#include "store/zarr/array_writer.hpp"

#include <fcntl.h>

#include <algorithm>
#include <cmath>

#include "adata/views.hpp"
#include "core/file.hpp"
#include "core/text.hpp"
#include "model/array_json.hpp"
#include "store/codec/compressors.hpp"
#include "store/zarr/chunk_files.hpp"
#include "store/zarr/data_types.hpp"
#include "store/zarr/text_chunks.hpp"

namespace adata::zarr {
namespace {

/// Text in a record has a fixed width, which takes a pass over it to find.
ItemType item_type_for(const Array& field) {
  if (field.dtype() != DType::String) return {field.dtype(), size_of(field.dtype())};
  std::size_t longest = 1;
  for_each_block(field, [&](Range, const Values& values) {
    for (const std::string& text : values.strings())
      longest = std::max(longest, to_code_points(text).size());
  });
  return {DType::String, 4 * longest, ItemType::Form::Utf32Text};
}

Values as_fixed_items(Values values, const ItemType& item) {
  if (item.dtype != DType::String) return values;
  Values padded = Values::zeros(DType::UInt8, values.size() * static_cast<Index>(item.size));
  for (Index i = 0; i < values.size(); ++i) {
    const std::u32string units = to_code_points(values.strings()[i]);
    copy_bytes(std::as_bytes(std::span(units)), &padded.bytes()[i * item.size]);
  }
  return padded;
}

Json codec_settings(const Codec& codec, std::size_t item_size, int version) {
  if (codec.kind == Codec::Kind::Zstd)
    return version == 3 ? Json{{"level", kZstdLevel}, {"checksum", true}}
                        : Json{{"level", kZstdLevel}};
  if (codec.kind != Codec::Kind::Blosc) return {{"level", kDeflateLevel}};
  Json settings{{"cname", blosc_compressor(codec)},
                {"clevel", blosc_level(codec)},
                {"blocksize", 0},
                {"shuffle", 1}};
  if (version == 3) settings.update({{"shuffle", "shuffle"}, {"typesize", item_size}});
  return settings;
}

Json named(std::string_view name, const Json& settings) {
  return {{"name", name}, {"configuration", settings}};
}

class ZarrSink : public ArraySink {
 public:
  ZarrSink(Path folder, std::string element, ArraySpec spec, int version,
           std::function<void(Json)> closed)
      : folder_(std::move(folder)),
        origin_{{}, std::move(element)},
        spec_(std::move(spec)),
        version_(version),
        keys_{version == 3, version == 3 ? "/" : "."},
        closed_(std::move(closed)) {
    if (spec_.compound || spec_.first_field().dtype() != DType::String) {
      for (const auto& [name, field] : spec_.fields) {
        fields_.push_back({name, record_size(fields_), item_type_for(*field)});
      }
    }
    file_shape_ = version == 3 ? shard_shape() : spec_.chunk;
  }

  OrderedQueue::Finish encode(const Box& block, std::vector<Values> fields) override {
    if (fields_.empty()) return putting(*this, encode_text(block, fields[0]));
    if (!spec_.compound) return putting(*this, encode_chunks(spec_, block, fields[0].bytes()));
    std::vector<ByteView> columns;
    for (std::size_t i = 0; i < fields.size(); ++i) {
      fields[i] = as_fixed_items(std::move(fields[i]), fields_[i].item);
      columns.emplace_back(fields[i].bytes());
    }
    return putting(*this, encode_chunks(spec_, block, interleave(columns, volume(block.count))));
  }

  void put(ChunkBatch batch) override {
    ByteView rest = batch.bytes;
    for (const auto& [origin, size] : batch.chunks) {
      put_chunk(origin, rest.first(size));
      rest = rest.subspan(size);
    }
  }

  void close(const Shape& shape) override {
    for (const auto& [file, shard] : shards_) {
      write_file(file, shard.size,
                 adata::encode({{Codec::Kind::Crc32c}}, std::as_bytes(std::span(shard.index))));
    }
    closed_(version_ == 2 ? version_2_metadata(shape) : version_3_metadata(shape));
  }

 private:
  struct Shard {
    std::uint64_t size = 0;
    std::vector<std::uint64_t> index;
  };

  bool sharded() const { return file_shape_ != spec_.chunk; }

  void put_chunk(const Shape& origin, ByteView bytes) {
    const ChunkPlace place = place_of(origin, spec_.chunk, file_shape_);
    if (!sharded()) return write_file(place.file, 0, bytes);
    Shard& shard = shards_[place.file];
    shard.index.resize(2 * (volume(file_shape_) / volume(spec_.chunk)), kAbsent);
    shard.index[2 * place.slot] = shard.size;
    shard.index[2 * place.slot + 1] = bytes.size();
    write_file(place.file, std::exchange(shard.size, shard.size + bytes.size()), bytes);
  }

  Shape shard_shape() const {
    constexpr Index kShardBytes = 512 * kMiB;
    constexpr Index kMostChunks = 16'384;
    const auto item_size =
        static_cast<Index>(fields_.empty() ? size_of(DType::String) : record_size(fields_));
    const Index items = std::min(kShardBytes / item_size, kMostChunks * volume(spec_.chunk));
    const bool growing = spec_.unlimited_axis && spec_.shape == Shape{0};
    return grown_towards(spec_.chunk, growing ? Shape{items} : spec_.shape, items);
  }

  std::vector<EncodedChunk> encode_text(const Box& block, const Values& values) const {
    std::vector<EncodedChunk> chunks;
    for_each_cell(block, spec_.chunk, [&](const Box& chunk) {
      Values part(DType::String, volume(chunk.count));
      copy_overlap(values, block, part, chunk);
      chunks.push_back({chunk.start, adata::encode(spec_.codecs, pack_text(part.strings()))});
    });
    return chunks;
  }

  void write_file(const Shape& position, std::uint64_t offset, ByteView bytes) const {
    within(origin_, [&] {
      const Path path = folder_ / keys_.key_for(position);
      std::error_code failure;
      if (offset == 0) std::filesystem::create_directories(path.parent_path(), failure);
      if (failure) throw system_failure("cannot write", failure.value());
      const File file(path, O_WRONLY | O_CREAT);
      file.write(offset, bytes);
      if (bytes.size() >= kWorthWriteback) start_writeback(file.descriptor());
    });
  }

  Json fill_json() const {
    if (spec_.fill.size() == 0) return zero_fill_json(fields_, spec_.compound, version_);
    const double number = cast(spec_.fill, DType::Float64).as<double>()[0];
    if (!std::isfinite(number))
      return std::isnan(number) ? "NaN" : number > 0 ? "Infinity" : "-Infinity";
    return json_from_array(*in_memory(spec_.fill, {}));
  }

  Json version_2_metadata(const Shape& shape) const {
    Json compressor;
    for (const Codec& codec : spec_.codecs) {
      compressor = codec_settings(codec, 0, 2);
      compressor["id"] = name_of(codec.kind);
    }
    return {{"zarr_format", 2},
            {"shape", shape},
            {"chunks", spec_.chunk},
            {"dtype", data_type_json(fields_, spec_.compound, 2)},
            {"fill_value", fill_json()},
            {"order", "C"},
            {"filters", fields_.empty() ? Json::array({{{"id", "vlen-utf8"}}}) : Json()},
            {"compressor", compressor}};
  }

  Json version_3_metadata(const Shape& shape) const {
    const Json little_endian = named("bytes", {{"endian", "little"}});
    Json codecs =
        Json::array({fields_.empty() ? named("vlen-utf8", Json::object()) : little_endian});
    const std::size_t item_size = spec_.compound || fields_.empty() ? 1 : record_size(fields_);
    for (const Codec& codec : spec_.codecs) {
      codecs.push_back(codec.is_checksum()
                           ? Json{{"name", name_of(codec.kind)}}
                           : named(name_of(codec.kind), codec_settings(codec, item_size, 3)));
    }
    if (sharded()) {
      codecs = Json::array({named(
          "sharding_indexed", {{"chunk_shape", spec_.chunk},
                               {"codecs", codecs},
                               {"index_codecs", Json::array({little_endian, {{"name", "crc32c"}}})},
                               {"index_location", "end"}})});
    }
    return {{"zarr_format", 3},
            {"node_type", "array"},
            {"shape", shape},
            {"data_type", data_type_json(fields_, spec_.compound, 3)},
            {"chunk_grid", named("regular", {{"chunk_shape", file_shape_}})},
            {"chunk_key_encoding", named("default", {{"separator", keys_.separator}})},
            {"fill_value", fill_json()},
            {"codecs", codecs}};
  }

  Path folder_;
  Origin origin_;
  ArraySpec spec_;
  int version_;
  KeyEncoding keys_;
  std::function<void(Json)> closed_;
  /// Empty for variable-length text.
  std::vector<FieldType> fields_;
  Shape file_shape_;
  std::map<Shape, Shard> shards_;
};

}  // namespace

std::unique_ptr<ArraySink> write_array(Path folder, std::string element, ArraySpec spec,
                                       int version, std::function<void(Json)> closed) {
  return std::make_unique<ZarrSink>(std::move(folder), std::move(element), std::move(spec), version,
                                    std::move(closed));
}

}  // namespace adata::zarr
