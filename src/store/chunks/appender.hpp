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

  /// Takes `count` more values for each target, which `owner` keeps alive. They are copied later,
  /// on whichever thread encodes them.
  void append(const std::shared_ptr<const void>& owner, const std::vector<ByteView>& values,
              Index count);
  void finish();

 private:
  /// A stretch of the values for each target.
  struct Piece {
    std::shared_ptr<const void> owner;
    std::vector<ByteView> values;
  };

  static Values joined(const std::vector<Piece>& pieces, std::size_t i, const Target& target);
  void create_arrays();
  void submit_staged();

  StoreWriter& store_;
  std::vector<Target> targets_;
  Index chunk_length_;
  Index submitted_ = 0;
  std::vector<Piece> staged_;
  Index staged_length_ = 0;
  std::vector<std::unique_ptr<ArraySink>> sinks_;
  OrderedQueue queue_;
};

}  // namespace adata
