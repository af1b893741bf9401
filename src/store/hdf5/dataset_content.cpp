#include "store/hdf5/dataset_content.hpp"

#include <algorithm>

#include "adata/views.hpp"
#include "store/chunks/stored_array.hpp"
#include "store/hdf5/chunk_tree.hpp"
#include "store/hdf5/filters.hpp"
#include "store/hdf5/text_arrays.hpp"
#include "store/hdf5/text_heap.hpp"
#include "store/hdf5/types.hpp"

namespace adata::hdf5 {
namespace {

/// Another program's filter may trust its input, so we decode each chunk before it does.
void check_chunks(hid_t dataset, const Box& box, const Shape& chunk, const Codecs& codecs) {
  Decoder decoder;
  for_each_cell(box, chunk, [&](const Box& cell) {
    const auto stored = read_stored_chunk(dataset, cell.start);
    if (stored && stored->skipped == 0) decoder.decode(codecs, stored->bytes.read_all());
  });
}

/// The fields and the size of an item in the file. HDF5 describes it as it would lie in memory,
/// where a string is a pointer and not a reference.
std::pair<std::vector<FieldType>, std::size_t> fields_on_disk(const StoredType& type,
                                                              std::size_t size) {
  constexpr std::size_t kGrowth = kTextReferenceSize - sizeof(char*);
  std::vector<std::size_t> pointers;
  for (const Leaf& leaf : type.leaves) {
    if (leaf.variable_text) pointers.push_back(leaf.field.offset);
  }
  std::ranges::sort(pointers);
  std::vector<FieldType> fields;
  fields.reserve(type.leaves.size());
  for (const Leaf& leaf : type.leaves) {
    FieldType& field = fields.emplace_back(leaf.field);
    field.offset += kGrowth * (std::ranges::lower_bound(pointers, field.offset) - pointers.begin());
    if (leaf.variable_text)
      field.item = {DType::String, kTextReferenceSize, ItemType::Form::TextReference};
  }
  return {std::move(fields), size + kGrowth * pointers.size()};
}

class DatasetFacts {
 public:
  DatasetFacts(std::shared_ptr<const OpenFile> file, std::string address, hid_t dataset,
               Origin origin)
      : file_(std::move(file)),
        address_(std::move(address)),
        origin_(std::move(origin)),
        dataset_(dataset),
        type_(H5Dget_type(dataset_)),
        creation_(H5Dget_create_plist(dataset_)),
        storage_(H5Pget_layout(creation_)) {
    if (storage_ == H5D_VIRTUAL || checked(H5Pget_external_count(creation_)) > 0) {
      throw Error(Code::Unsupported, "keeps its values in other files, which are never opened",
                  "Gather them into one file first, for example with h5repack -l CONTI");
    }
  }

  Stored content() const {
    const auto shape = shape_of_space(Handle(H5Dget_space(dataset_)));
    if (!shape) return {};
    StoredType type = analyse_type(type_);
    const Filters filters = filters_of(creation_, H5Tget_size(type_));
    const Codecs ours = filters.all_ours ? filters.codecs : Codecs();

    std::optional<Stored> direct =
        filters.all_ours ? decoded_by_us(*shape, type, ours) : std::nullopt;
    Stored stored =
        direct ? std::move(*direct) : decoded_by_library(*shape, std::move(type), filters);
    stored.storage = describe_storage(chunk_shape(shape->size()), ours);
    if (!filters.all_ours) stored.storage += ", other filters";
    return stored;
  }

 private:
  std::optional<Stored> decoded_by_us(const Shape& shape, const StoredType& type,
                                      const Codecs& codecs) const {
    const auto is_ours = [&](const Leaf& leaf) {
      return leaf.as_stored || (leaf.variable_text && leaf.field.inner.empty() &&
                                file_->has_usual_addresses() && !has_own_fill());
    };
    if (!std::ranges::all_of(type.leaves, is_ours)) return std::nullopt;
    const auto [fields, item_size] = fields_on_disk(type, H5Tget_size(type_));
    const auto items = direct_items(shape, codecs, item_size);
    if (!items) return std::nullopt;
    return stored_content(
        items, fields, type.kind, origin_, file_->task(),
        [this](const auto& references) { return text_arrays(file_, references, origin_); });
  }

  Stored decoded_by_library(const Shape& shape, StoredType type, const Filters& filters) const {
    Stored stored{type.kind, shape, {}};
    for (Leaf& leaf : type.leaves) {
      const auto held = std::make_shared<const Leaf>(std::move(leaf));
      const ItemType& item = held->field.item;
      stored.fields.push_back({held->field.name, library_array(shape, held, filters),
                               held->field.labels,
                               item.dtype == DType::String && !held->variable_text,
                               item.big_endian && !item.is_native()});
    }
    return stored;
  }

  /// Empty unless the storage is chunked.
  Shape chunk_shape(std::size_t rank) const {
    if (storage_ != H5D_CHUNKED) return {};
    std::vector<hsize_t> chunk(rank);
    if (H5Pget_chunk(creation_, static_cast<int>(rank), chunk.data()) != static_cast<int>(rank)) {
      throw damaged("its chunks and its shape differ in rank");
    }
    return {chunk.begin(), chunk.end()};
  }

  bool has_bare_edges() const {
    unsigned options = 0;
    if (storage_ == H5D_CHUNKED) checked(H5Pget_chunk_opts(creation_, &options));
    return options != 0;
  }

  bool has_own_fill() const {
    H5D_fill_value_t state{};
    checked(H5Pfill_value_defined(creation_, &state));
    return state == H5D_FILL_VALUE_USER_DEFINED;
  }

  Bytes fill_item() const {
    if (!has_own_fill()) return {};
    Bytes fill(H5Tget_size(type_));
    checked(H5Pget_fill_value(creation_, type_, fill.data()));
    return fill;
  }

  /// Null where the chunks cannot be reached directly.
  std::shared_ptr<const ChunkedItems> direct_items(const Shape& shape, const Codecs& codecs,
                                                   std::size_t item_size) const {
    if (storage_ == H5D_CONTIGUOUS && file_->has_usual_addresses()) {
      haddr_t offset = H5Dget_offset(dataset_);
      // HDF5 adds the user block to it, and in some releases even to HADDR_UNDEF.
      if (offset != HADDR_UNDEF) offset -= file_->base();
      if (offset == HADDR_UNDEF) {
        if (volume(shape) == 0 || H5Dget_storage_size(dataset_) > 0) return nullptr;
        return std::make_shared<ChunkedItems>(
            ChunkLayout{shape, shape, item_size, {}, fill_item()},
            [](const Shape&) { return std::nullopt; }, file_->task());
      }
      return contiguous_items(file_->bytes().part(offset, volume(shape) * item_size), shape,
                              item_size, file_->task());
    }
    if (storage_ != H5D_CHUNKED) return nullptr;

    const Shape chunk = chunk_shape(shape.size());
    ChunkLocator locate;
    if (file_->has_usual_addresses()) {
      locate = locator_from_tree(file_->bytes(), header_address(dataset_), shape, chunk);
    }
    if (!locate) {
      // H5Dread reads part of an unfiltered chunk without loading it, and knows about bare edges.
      if (codecs.empty() || has_bare_edges()) return nullptr;
      locate = [file = file_, address = address_](const Shape& origin) {
        const ReadLock lock(*file);
        return read_stored_chunk(file->kept_open(address), origin);
      };
    }
    return std::make_shared<ChunkedItems>(ChunkLayout{shape, chunk, item_size, codecs, fill_item()},
                                          std::move(locate), file_->task());
  }

  ArrayPtr library_array(const Shape& shape, const std::shared_ptr<const Leaf>& leaf,
                         const Filters& filters) const {
    const auto read_items = [file = file_, address = address_, origin = origin_, leaf,
                             codecs = filters.codecs, chunk = chunk_shape(shape.size()),
                             can_check = filters.all_ours && !has_bare_edges()](const Box& box) {
      Values values = within(origin, [&] {
        const ReadLock lock(*file);
        // Opened anew each time, since an open dataset holds on to its chunk cache.
        const Handle dataset = file->open(address);
        if (lend_filters(codecs) && can_check) check_chunks(dataset, box, chunk, codecs);
        return read_leaf(*leaf, volume(box.count), [&](hid_t type, void* out) {
          const Handle memory = make_space(box.count);
          const Handle selection = select_box(dataset, box);
          return checked(H5Dread(dataset, type, memory, selection, H5P_DEFAULT, out));
        });
      });
      ensure_utf8(values, origin, file->task().summary());
      return values;
    };
    Shape grain = chunk_shape(shape.size());
    if (grain.empty() && !shape.empty()) grain = rows_of(shape, {0, 1}).count;
    const Shape& inner = leaf->field.inner;
    return computed(
        leaf->field.item.dtype, with_inner_axes(shape, inner), with_inner_axes(grain, inner),
        [read_items, inner](const Box& box) { return read_field_box(inner, box, read_items); });
  }

  std::shared_ptr<const OpenFile> file_;
  std::string address_;
  Origin origin_;
  hid_t dataset_;
  Handle type_;
  Handle creation_;
  H5D_layout_t storage_;
};

}  // namespace

std::optional<Shape> shape_of_space(hid_t space) {
  if (H5Sget_simple_extent_type(space) == H5S_NULL) return std::nullopt;
  std::vector<hsize_t> sizes(checked(H5Sget_simple_extent_ndims(space)));
  checked(H5Sget_simple_extent_dims(space, sizes.data(), nullptr));
  Shape shape(sizes.begin(), sizes.end());
  check_shape(shape);
  return shape;
}

Stored dataset_content(const std::shared_ptr<const OpenFile>& file, const std::string& address,
                       hid_t dataset, const Origin& origin) {
  return DatasetFacts(file, address, dataset, origin).content();
}

std::optional<StoredChunk> read_stored_chunk(hid_t dataset, const Shape& origin) {
  const std::vector<hsize_t> offset = to_sizes(origin);
  hsize_t size = 0;
  // A chunk never written fails in the dataset's own code, and a damaged index further down.
  // H5Dget_chunk_info_by_coord tells them apart too, but before HDF5 1.14 it visits every chunk.
  if (H5Dget_chunk_storage_size(dataset, offset.data(), &size) < 0 &&
      !failed_with(H5E_DATASET, H5E_CANTGET))
    throw last_failure(Action::Read);
  if (size == 0) return std::nullopt;
  if (size > 4 * kGiB) throw damaged("a chunk has an impossible size");

  Bytes bytes(size);
  std::uint32_t skipped = 0;
#if H5_VERSION_GE(2, 0, 0)
  std::size_t capacity = bytes.size();
  checked(H5Dread_chunk2(dataset, H5P_DEFAULT, offset.data(), &skipped, bytes.data(), &capacity));
#else
  checked(H5Dread_chunk(dataset, H5P_DEFAULT, offset.data(), &skipped, bytes.data()));
#endif
  return StoredChunk{extent_in_memory(std::move(bytes)), skipped};
}

}  // namespace adata::hdf5
