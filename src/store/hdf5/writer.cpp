#include <algorithm>
#include <map>

#include "core/file.hpp"
#include "core/text.hpp"
#include "store/hdf5/dataset_content.hpp"
#include "store/hdf5/filters.hpp"
#include "store/hdf5/hdf5.hpp"
#include "store/hdf5/types.hpp"

namespace adata {
namespace hdf5 {
namespace {

/// Creation properties without timestamps, so that equal content gives equal bytes.
Handle timeless(hid_t property_class) {
  Handle properties(H5Pcreate(property_class));
  checked(H5Pset_obj_track_times(properties, false));
  return properties;
}

Handle utf8_names(hid_t property_class) {
  Handle properties(H5Pcreate(property_class));
  checked(H5Pset_char_encoding(properties, H5T_CSET_UTF8));
  return properties;
}

void write_attributes(hid_t object, const Attributes& attributes) {
  for (const auto& [name, array] : attributes) {
    const Values values = array->read_all();
    const Lock lock;
    const Handle type = type_for(array->dtype());
    const Handle space = make_space(array->shape());
    const Handle naming = utf8_names(H5P_ATTRIBUTE_CREATE);
    Handle attribute(H5Acreate2(object, name.c_str(), type, space, naming, H5P_DEFAULT),
                     Action::Write);
    if (values.size() > 0) {
      checked(H5Awrite(attribute, type, MemoryImage(values).bytes().data()), Action::Write);
    }
    attribute.close();
  }
}

Handle item_type_of(const ArraySpec& spec) {
  if (!spec.compound) return type_for(spec.first_field().dtype());
  std::vector<Handle> members;
  std::size_t size = 0;
  for (const auto& field : spec.fields) {
    Handle member = type_for(field.value->dtype());
    if (const auto inner = to_sizes(spec.inner_shape(*field.value)); !inner.empty()) {
      member = Handle(H5Tarray_create2(member, inner.size(), inner.data()), Action::Write);
    }
    size += H5Tget_size(member);
    members.push_back(std::move(member));
  }
  Handle record(H5Tcreate(H5T_COMPOUND, size), Action::Write);
  std::size_t offset = 0;
  auto member = members.begin();
  for (const auto& field : spec.fields) {
    checked(H5Tinsert(record, field.name.c_str(), offset, *member), Action::Write);
    offset += H5Tget_size(*member++);
  }
  return record;
}

/// Starts the disk writing while we still compute.
struct Writeback {
  int descriptor = -1;
  std::size_t waiting = 0;

  void wrote(std::size_t bytes) {
    constexpr std::size_t kInterval = 8 * kMiB;
    waiting += bytes;
    if (waiting < kInterval) return;
    start_writeback(descriptor);
    waiting = 0;
  }
};

class DatasetSink : public ArraySink {
 public:
  DatasetSink(hid_t file, const std::string& path, ArraySpec spec, Writeback& writeback)
      : origin_{{}, path}, spec_(std::move(spec)), extent_(spec_.shape), writeback_(writeback) {
    is_chunked_ = !extent_.empty() && (volume(extent_) > 0 || spec_.unlimited_axis);
    const bool has_text = std::ranges::any_of(
        spec_.fields, [](const auto& field) { return field.value->dtype() == DType::String; });
    direct_ = is_chunked_ && !has_text;

    const Lock lock;
    type_ = item_type_of(spec_);
    const Handle space = make_space(extent_);
    const Handle creation = timeless(H5P_DATASET_CREATE);
    if (is_chunked_) set_chunking(space, creation);
    if (spec_.fill.size() > 0)
      checked(H5Pset_fill_value(creation, type_, spec_.fill.bytes().data()));
    const Handle access(H5Pcreate(H5P_DATASET_ACCESS));
    checked(H5Pset_chunk_cache(access, 0, 0, 1));  // Only whole chunks are written.
    const Handle naming = utf8_names(H5P_LINK_CREATE);
    dataset_ = Handle(H5Dcreate2(file, path.c_str(), type_, space, naming, creation, access),
                      Action::Write);
  }

  hid_t dataset() const { return dataset_; }

  OrderedQueue::Finish encode(const Box& block, std::vector<Values> fields) override {
    if (!direct_) return [this, block, held = std::move(fields)] { write_by_library(block, held); };
    if (!spec_.compound) return putting(*this, encode_chunks(spec_, block, fields[0].bytes()));
    const Bytes records = packed(block, fields);
    fields.clear();
    return putting(*this, encode_chunks(spec_, block, records));
  }

  /// Takes the values of a dataset that was made from the same spec. Its text stays where it is in
  /// the file's heap.
  void copy_from(hid_t original) {
    const Lock lock;
    if (is_chunked_) {
      for_each_cell(whole(extent_), spec_.chunk, [&](const Box& cell) {
        if (const auto chunk = read_stored_chunk(original, cell.start))
          put(cell.start, chunk->bytes.read_all(), chunk->skipped);
      });
    } else if (volume(extent_) > 0) {
      write_by_library(whole(extent_), {spec_.first_field().read_all()});
    }
  }

  void put(const Shape& origin, ByteView bytes) override { put(origin, bytes, 0); }

  void put(const Shape& origin, ByteView bytes, std::uint32_t skipped) {
    within(origin_, [&] {
      const Lock lock;
      if (origin[0] >= extent_[0]) resize({origin[0] + spec_.chunk[0]});
      checked(H5Dwrite_chunk(dataset_, H5P_DEFAULT, skipped, to_sizes(origin).data(), bytes.size(),
                             bytes.data()),
              Action::Write);
    });
    writeback_.wrote(bytes.size());
  }

  void close(const Shape& shape) override {
    within(origin_, [&] {
      const Lock lock;
      if (shape != extent_) resize(shape);
      dataset_.close();
    });
  }

 private:
  void set_chunking(hid_t space, hid_t creation) const {
    const auto rank = static_cast<int>(extent_.size());
    std::vector<hsize_t> largest = to_sizes(extent_);
    for (std::size_t axis = 0; axis < largest.size(); ++axis) {
      // HDF5 lets a chunk overhang only an unlimited axis.
      if (axis == spec_.unlimited_axis || spec_.chunk[axis] > extent_[axis]) {
        largest[axis] = H5S_UNLIMITED;
      }
    }
    checked(H5Sset_extent_simple(space, rank, to_sizes(extent_).data(), largest.data()));
    checked(H5Pset_chunk(creation, rank, to_sizes(spec_.chunk).data()), Action::Write);
    set_filters(creation, spec_.codecs);
  }

  void resize(const Shape& shape) {
    checked(H5Dset_extent(dataset_, to_sizes(shape).data()), Action::Write);
    extent_ = shape;
  }

  /// Strings in the result point into `fields`.
  static Bytes packed(const Box& block, const std::vector<Values>& fields) {
    const std::vector<MemoryImage> images(fields.begin(), fields.end());
    std::vector<ByteView> columns;
    columns.reserve(images.size());
    for (const MemoryImage& image : images) columns.push_back(image.bytes());
    return interleave(columns, volume(block.count));
  }

  void write_by_library(const Box& block, const std::vector<Values>& fields) {
    within(origin_, [&] {
      const Bytes items = packed(block, fields);
      const Lock lock;
      const Handle memory = make_space(block.count);
      const Handle selection = select_box(dataset_, block);
      checked(H5Dwrite(dataset_, type_, memory, selection, H5P_DEFAULT, items.data()),
              Action::Write);
    });
  }

  Origin origin_;
  ArraySpec spec_;
  Shape extent_;
  Writeback& writeback_;
  bool is_chunked_;
  bool direct_;
  Handle type_;
  Handle dataset_;
};

class Hdf5Backend : public StoreBackend {
 public:
  Hdf5Backend(const Path& path, Compression compression) : compression_(compression) {
    const Lock lock;
    const Handle access = file_access();
    checked(H5Pset_fapl_sec2(access));
    checked(H5Pset_libver_bounds(access, H5F_LIBVER_V18, H5F_LIBVER_V18));
    checked(H5Pset_file_locking(access, false, true));  // No one else knows of the file yet.
    const Handle creation = timeless(H5P_FILE_CREATE);
    file_ = Handle(H5Fcreate(path.c_str(), H5F_ACC_EXCL, creation, access), Action::Write);
    void* descriptor = nullptr;
    checked(H5Fget_vfd_handle(file_, H5P_DEFAULT, &descriptor), Action::Write);
    writeback_.descriptor = *static_cast<int*>(descriptor);
  }

  Codecs codecs_for(std::size_t item_size, bool shuffle_helps) const override {
    if (compression_ == Compression::None) return {};
    Codecs codecs;
    if (shuffle_helps && item_size > 1) codecs.push_back({Codec::Kind::Shuffle, item_size});
    codecs.push_back({compressor()});
    return codecs;
  }

  bool keeps(const Codecs& codecs) const override {
    const bool shuffled = codecs.size() == 2 && codecs[0].kind == Codec::Kind::Shuffle;
    return compression_ != Compression::None && (codecs.size() == 1 || shuffled) &&
           codecs.back().kind == compressor();
  }

  std::size_t chunk_bytes() const override { return kMiB; }

  void add_group(const std::string& path, const Attributes& attributes) override {
    if (path.empty()) return write_attributes(file_, attributes);
    written_[path] = {attributes};
    within({{}, path}, [&] {
      const Lock lock;
      const Handle naming = utf8_names(H5P_LINK_CREATE);
      const Handle creation = timeless(H5P_GROUP_CREATE);
      Handle group(H5Gcreate2(file_, path.c_str(), naming, creation, H5P_DEFAULT), Action::Write);
      write_attributes(group, attributes);
      group.close();
    });
  }

  std::unique_ptr<ArraySink> add_array(const std::string& path, const ArraySpec& spec,
                                       const Attributes& attributes) override {
    written_[path] = {attributes, spec};
    return create_dataset(path, spec, attributes);
  }

  void add_none(const std::string& path, const Attributes& attributes) override {
    within({{}, path}, [&] {
      const Lock lock;
      const Handle nothing(H5Screate(H5S_NULL));
      const Handle naming = utf8_names(H5P_LINK_CREATE);
      const Handle creation = timeless(H5P_DATASET_CREATE);
      Handle dataset(
          H5Dcreate2(file_, path.c_str(), H5T_IEEE_F32LE, nothing, naming, creation, H5P_DEFAULT),
          Action::Write);
      write_attributes(dataset, attributes);
      dataset.close();
    });
  }

  /// Not by H5Ocopy, which crashes if a write fails.
  void copy(const std::string& from, const std::string& to) override {
    Written original = written_.at(from);
    if (!original.spec) {
      add_group(to, original.attributes);
      for (auto member = written_.lower_bound(from + '/');
           member != written_.end() && member->first.starts_with(from + '/'); ++member)
        copy(member->first, to + member->first.substr(from.size()));
      return;
    }
    within({{}, to}, [&] {
      const Lock lock;
      const Handle dataset(H5Dopen2(file_, from.c_str(), H5P_DEFAULT), Action::Write);
      original.spec->shape = shape_of_space(Handle(H5Dget_space(dataset))).value();
      const auto sink = create_dataset(to, *original.spec, original.attributes);
      sink->copy_from(dataset);
      sink->close(original.spec->shape);
    });
  }

  void remove(const std::string& path) override {
    const Lock lock;
    if (checked(H5Lexists(file_, path.c_str(), H5P_DEFAULT), Action::Write) == 0) return;
    checked(H5Ldelete(file_, path.c_str(), H5P_DEFAULT), Action::Write);
  }

  void close() override { file_.close(); }

 private:
  /// A group has no spec.
  struct Written {
    Attributes attributes;
    std::optional<ArraySpec> spec;
  };

  std::unique_ptr<DatasetSink> create_dataset(const std::string& path, const ArraySpec& spec,
                                              const Attributes& attributes) {
    return within({{}, path}, [&] {
      auto sink = std::make_unique<DatasetSink>(file_, path, spec, writeback_);
      write_attributes(sink->dataset(), attributes);
      return sink;
    });
  }

  Codec::Kind compressor() const {
    return compression_ == Compression::Lzf ? Codec::Kind::Lzf : Codec::Kind::Zlib;
  }

  Compression compression_;
  Handle file_;
  Writeback writeback_;
  std::map<std::string, Written> written_;
};

}  // namespace
}  // namespace hdf5

std::string hdf5_name_for(const std::string& name) {
  if (name.empty() || name == "." || name == "..") return "_" + name;
  return replace_all(replace_all(name, '/', '_'), '\0', '_');
}

std::size_t hdf5_type_bytes(const Records& records) {
  // From "The Datatype Message" of the file format specification, in the version that 1.8 writes.
  constexpr std::size_t kHeader = 8;
  constexpr std::size_t kInteger = kHeader + 4;
  constexpr std::size_t kFloat = kHeader + 12;
  const auto type_bytes = [&](DType dtype) {
    if (dtype == DType::Bool) return kHeader + kInteger + sizeof "FALSE" + sizeof "TRUE" + 2;
    if (dtype == DType::String) return kHeader + kInteger;
    if (is_complex(dtype)) return kHeader + 2 * (sizeof "r" + 1 + kFloat);
    return is_float(dtype) ? kFloat : kInteger;
  };
  constexpr std::size_t kStringOnDisk = 16;
  std::size_t record_size = 0;
  std::size_t bytes = kHeader;
  for (const auto& [name, field] : records.fields) {
    const Shape inner(field->shape().begin() + std::ssize(records.shape), field->shape().end());
    record_size +=
        volume(inner) * (field->dtype() == DType::String ? kStringOnDisk : size_of(field->dtype()));
    bytes += name.size() + 1 + type_bytes(field->dtype()) +
             (inner.empty() ? 0 : kHeader + 1 + 4 * inner.size());
  }
  const std::size_t offset_bytes = (std::bit_width(record_size) + 7) / 8;
  return bytes + records.fields.size() * offset_bytes;
}

void check_hdf5_compression(Compression compression) {
  if (compression == Compression::Zstd || compression == Compression::Blosc) {
    throw UsageError("HDF5 readers need a plugin for zstd and blosc",
                     "Pass [[compression]] gzip, lzf or none");
  }
}

std::unique_ptr<StoreBackend> create_hdf5(const Path& path, Compression compression) {
  return std::make_unique<hdf5::Hdf5Backend>(path, compression);
}

}  // namespace adata
