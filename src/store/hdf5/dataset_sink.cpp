#include "store/hdf5/dataset_sink.hpp"

#include <algorithm>

#include "store/hdf5/filters.hpp"
#include "store/hdf5/text_heap.hpp"
#include "store/hdf5/types.hpp"

namespace adata::hdf5 {

DatasetSink::DatasetSink(NewFile& file, const std::string& path, ArraySpec spec,
                         const Attributes& attributes)
    : file_(file),
      origin_{{}, path},
      spec_(std::move(spec)),
      extent_(spec_.shape),
      is_chunked_(!extent_.empty() && (volume(extent_) > 0 || spec_.unlimited_axis)),
      uses_heap_(spec_.text_width == 0 &&
                 std::ranges::any_of(
                     spec_.fields,
                     [](const auto& field) { return field.value->dtype() == DType::String; })),
      chunks_(std::make_shared<ChunkList>(spec_.shape, spec_.chunk)) {
  within(origin_, [&] {
    const Lock lock;
    type_ = item_type();
    const Handle space = make_space(extent_);
    dataset_ = is_chunked_ ? file_.create_dataset(path, type_, space, chunked_storage(space, type_))
                           : file_.create_dataset(path, type_, space, file_.plain_storage());
  });
  within(origin_, [&] { file_.write_attributes(dataset_, attributes); });
}

Handle DatasetSink::item_type() {
  if (spec_.text_width > 0) return padded_text_type(spec_.text_width);
  if (!spec_.compound) return Handle::sharing(file_.type(spec_.first_field().dtype()));
  std::vector<Handle> members;
  std::size_t size = 0;
  for (const auto& field : spec_.fields) {
    Handle member = Handle::sharing(file_.type(field.value->dtype()));
    if (const auto inner = to_sizes(spec_.inner_shape(*field.value)); !inner.empty()) {
      member = Handle(H5Tarray_create2(member, inner.size(), inner.data()), Action::Write);
    }
    size += H5Tget_size(member);
    members.push_back(std::move(member));
  }
  Handle record(H5Tcreate(H5T_COMPOUND, size), Action::Write);
  std::size_t offset = 0;
  auto member = members.begin();
  for (const auto& field : spec_.fields) {
    checked(H5Tinsert(record, field.name.c_str(), offset, *member), Action::Write);
    offset += H5Tget_size(*member++);
  }
  return record;
}

Handle DatasetSink::chunked_storage(hid_t space, hid_t type) const {
  const auto rank = static_cast<int>(extent_.size());
  std::vector<hsize_t> largest = to_sizes(extent_);
  for (std::size_t axis = 0; axis < largest.size(); ++axis) {
    // HDF5 lets a chunk overhang only an unlimited axis.
    if (axis == spec_.unlimited_axis || spec_.chunk[axis] > extent_[axis])
      largest[axis] = H5S_UNLIMITED;
  }
  checked(H5Sset_extent_simple(space, rank, to_sizes(extent_).data(), largest.data()));
  Handle creation(H5Pcopy(file_.plain_storage()));
  checked(H5Pset_chunk(creation, rank, to_sizes(spec_.chunk).data()), Action::Write);
  set_filters(creation, spec_.codecs);
  if (spec_.fill.size() > 0) checked(H5Pset_fill_value(creation, type, spec_.fill.bytes().data()));
  return creation;
}

bool DatasetSink::is_written_by_library() const {
  // A stretch of the heap has at least 4 KiB, which HDF5 can share among short lists.
  constexpr Index kFewTexts = 128;
  return !is_chunked_ || (uses_heap_ && volume(spec_.shape) < kFewTexts);
}

OrderedQueue::Finish DatasetSink::encode(const Box& block, std::vector<Values> fields) {
  if (spec_.text_width > 0)
    fields[0] = within(origin_, [&] { return padded_to(spec_.text_width, fields[0]); });
  if (is_written_by_library())
    return [this, block, held = std::move(fields)] { write_by_library(block, held); };
  if (uses_heap_)
    return within(origin_, [&] { return encode_with_heap(block, std::move(fields)); });
  std::vector<ByteView> columns;
  columns.reserve(fields.size());
  for (const Values& field : fields) columns.push_back(field.bytes());
  return [this, end = block.along(0).end, put = putting(*this, chunks_of(block, columns))] {
    // No further than that, since shrinking it again would make HDF5 compress the last chunk anew.
    if (end > extent_[0]) resize({end});
    put();
  };
}

std::vector<EncodedChunk> DatasetSink::chunks_of(const Box& block,
                                                 const std::vector<ByteView>& columns) const {
  return columns.size() == 1
             ? encode_chunks(spec_, block, columns[0])
             : encode_chunks(spec_, block, interleave(columns, volume(block.count)));
}

/// The chunks hold addresses, so they can be encoded only once the strings have their place.
OrderedQueue::Finish DatasetSink::encode_with_heap(const Box& block, std::vector<Values> fields) {
  std::map<std::size_t, HeapTexts> texts;
  for (std::size_t i = 0; i < fields.size(); ++i) {
    if (fields[i].dtype() == DType::String)
      texts.emplace(i, std::exchange(fields[i], {}).strings());
  }
  return [this, block, numbers = std::move(fields), laid_out = std::move(texts)]() mutable {
    std::vector<ByteView> columns(numbers.size());
    std::ranges::transform(numbers, columns.begin(), [](const Values& own) { return own.bytes(); });
    std::vector<Bytes> references;
    for (auto& field : laid_out) {
      const std::uint64_t address =
          within(origin_, [&] { return file_.append(field.second.take_bytes()); });
      columns[field.first] = references.emplace_back(field.second.references(address));
    }
    putting(*this, chunks_of(block, columns))();
  };
}

void DatasetSink::write_by_library(const Box& block, const std::vector<Values>& fields) {
  within(origin_, [&] {
    const std::vector<MemoryImage> images(fields.begin(), fields.end());
    std::vector<ByteView> columns(images.size());
    std::ranges::transform(images, columns.begin(), &MemoryImage::bytes);
    const Bytes items = interleave(columns, volume(block.count));
    const Lock lock;
    const Handle memory = make_space(block.count);
    const Handle selection = select_box(dataset_, block);
    const hid_t transfer = spec_.compound ? H5P_DEFAULT : file_.small_transfer();
    checked(H5Dwrite(dataset_, type_, memory, selection, transfer, items.data()), Action::Write);
  });
}

void DatasetSink::copy_from(const ChunkList& original) {
  if (is_written_by_library() && volume(extent_) > 0)
    return encode(whole(extent_), {spec_.first_field().read_all()})();
  file_.finish_writes();
  for (const ChunkList::Entry& entry : original.entries())
    put({{{original.origin_of(entry.position), entry.size}},
         file_.read(entry.address, entry.size)});
}

void DatasetSink::put(ChunkBatch batch) {
  within(origin_, [&] {
    std::span chunks = batch.chunks;
    if (chunks_->entries().empty()) {
      put_first(chunks[0].origin, ByteView(batch.bytes).first(chunks[0].size));
      batch.bytes.erase(batch.bytes.begin(),
                        batch.bytes.begin() + static_cast<Index>(chunks[0].size));
      chunks = chunks.subspan(1);
    }
    if (chunks.empty()) return;
    std::uint64_t address = file_.append(std::move(batch.bytes));
    for (const auto& [origin, size] : chunks)
      chunks_->add(origin, std::exchange(address, address + size), size);
  });
}

/// Through HDF5, so that it gives the dataset an index. Most datasets need no more than that.
void DatasetSink::put_first(const Shape& origin, ByteView bytes) {
  const Lock lock;
  const std::vector<hsize_t> offset = to_sizes(origin);
  checked(H5Dwrite_chunk(dataset_, H5P_DEFAULT, 0, offset.data(), bytes.size(), bytes.data()),
          Action::Write);
  unsigned skipped = 0;
  haddr_t address = 0;
  hsize_t size = 0;
  checked(H5Dget_chunk_info_by_coord(dataset_, offset.data(), &skipped, &address, &size),
          Action::Write);
  chunks_->add(origin, file_.chunk_address(address, bytes), size);
}

void DatasetSink::close(const Shape& shape) {
  within(origin_, [&] {
    const Lock lock;
    if (shape != extent_) resize(shape);
    if (chunks_->entries().size() > 1)
      file_.replace_tree_root(dataset_, chunks_->write_tree(file_));
    dataset_.close();
  });
}

void DatasetSink::resize(const Shape& shape) {
  const Lock lock;
  within(origin_, [&] { checked(H5Dset_extent(dataset_, to_sizes(shape).data()), Action::Write); });
  extent_ = shape;
}

}  // namespace adata::hdf5
