#pragma once

#include "store/store_writer.hpp"

namespace adata {

/// Writes 1-D numeric arrays that grow together to a length known only at the end, as the values
/// and indices of a sparse matrix do. Nothing else may be added to the store meanwhile.
class Appender {
 public:
  struct Target {
    std::string path;
    DType dtype;
    /// A type to convert to on the way, if any.
    std::optional<DType> stored_as;
    Attributes attributes;
  };

  Appender(StoreWriter& store, std::vector<Target> targets);

  /// Takes `count` more values for each target.
  void append(const std::vector<ByteView>& values, Index count);
  void finish();

 private:
  DType stored_type(std::size_t i) const {
    return targets_[i].stored_as.value_or(targets_[i].dtype);
  }
  void submit_staged();

  StoreWriter& store_;
  std::vector<Target> targets_;
  Index chunk_length_;
  Index submitted_ = 0;
  std::vector<Values> staged_;
  std::vector<std::unique_ptr<ArraySink>> sinks_;
  OrderedQueue queue_;
};

}  // namespace adata
