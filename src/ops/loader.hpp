#pragma once

#include "adata/held.hpp"

namespace adata {

/// Reads elements into memory, as `loaded` describes. The arrays that it returns are filled on all
/// threads, and are whole only after `finish`.
class Loader {
 public:
  explicit Loader(Task& task, Index most_entries_for_int32 = kMaxAxisLength)
      : task_(task), most_entries_for_int32_(most_entries_for_int32), queue_(task) {}

  /// `path` is for notes.
  Element load(const std::string& path, const Element& element);

  void finish();

 private:
  ArrayPtr load(const ArrayPtr& array);
  SparsePtr load(const SparseMatrix& matrix);
  Table load(const std::string& path, const Table& table);
  Mapping load(const std::string& path, const Mapping& members);
  Records load(Records records);
  Opaque load(Opaque opaque);

  ArrayPtr load_text(const ArrayPtr& array);
  CompressedMatrix::Parts gather(const SparseReader& reader, const SparseMatrix& matrix);
  DType index_type_for(Index entries) const;

  Task& task_;
  Index most_entries_for_int32_;
  /// Of the bytes submitted since the last `finish`.
  double expected_ = 0;
  double done_ = 0;
  OrderedQueue queue_;
};

}  // namespace adata
