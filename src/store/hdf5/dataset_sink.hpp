#pragma once

#include "store/backend.hpp"
#include "store/hdf5/chunk_list.hpp"
#include "store/hdf5/new_file.hpp"

namespace adata::hdf5 {

/// A dataset being written. We encode its chunks and find them a place, so HDF5 only describes it.
class DatasetSink : public ArraySink {
 public:
  DatasetSink(NewFile& file, const std::string& path, ArraySpec spec, const Attributes& attributes);

  OrderedQueue::Finish encode(const Box& block, std::vector<Values> fields) override;
  void put(ChunkBatch batch) override;
  void close(const Shape& shape) override;

  /// Where its chunks are, as they are written.
  std::shared_ptr<const ChunkList> chunks() const { return chunks_; }

  /// Takes the values of a dataset that was made from the same spec. Its text stays where it is in
  /// the file's heap.
  void copy_from(const ChunkList& original);

 private:
  Handle item_type();
  Handle chunked_storage(hid_t space, hid_t type) const;
  bool is_written_by_library() const;
  void put_first(const Shape& origin, ByteView bytes);
  void resize(const Shape& shape);
  std::vector<EncodedChunk> chunks_of(const Box& block, const std::vector<ByteView>& columns) const;
  OrderedQueue::Finish encode_with_heap(const Box& block, std::vector<Values> fields);
  void write_by_library(const Box& block, const std::vector<Values>& fields);

  NewFile& file_;
  Origin origin_;
  ArraySpec spec_;
  Shape extent_;
  bool is_chunked_;
  bool uses_heap_;
  std::shared_ptr<ChunkList> chunks_;
  Handle type_;
  Handle dataset_;
};

}  // namespace adata::hdf5
