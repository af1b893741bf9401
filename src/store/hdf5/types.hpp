#pragma once

#include <functional>

#include "store/hdf5/library.hpp"
#include "store/node.hpp"

// HDF5 datatypes to and from ours. Callers hold the Lock.
namespace adata::hdf5 {

/// One field of a stored type. Nested compounds are flattened to names like "outer.inner".
struct Leaf {
  FieldType field;
  /// Whether `field` describes the stored bytes. If not, only HDF5 can convert them.
  bool as_stored = true;
  bool variable_text = false;
  /// Given to HDF5 as the memory type, this reads the field alone, as `field.item` describes it.
  Handle memory_type;
};

struct StoredType {
  Stored::Kind kind;
  std::vector<Leaf> leaves;
};

/// Throws Unsupported for references, ragged arrays and the like.
StoredType analyse_type(hid_t type);

/// Reads `count` items of a leaf through a call such as H5Dread.
Values read_leaf(const Leaf& leaf, Index count,
                 const std::function<herr_t(hid_t memory_type, void* out)>& read);

/// The type that h5py would use, on disk and in memory alike.
Handle type_for(DType dtype);

/// Text of a fixed width: its type, and strings as its bytes. The second needs no Lock.
Handle padded_text_type(std::size_t width);
Values padded_to(std::size_t width, const Values& texts);

/// Values as HDF5 takes them in `type_for` their dtype. It views them, and must not outlive them.
class MemoryImage {
 public:
  explicit MemoryImage(const Values& values);

  ByteView bytes() const {
    return strings_.empty() ? numbers_ : std::as_bytes(std::span(strings_));
  }

 private:
  ByteView numbers_;
  std::vector<const char*> strings_;
};

}  // namespace adata::hdf5
