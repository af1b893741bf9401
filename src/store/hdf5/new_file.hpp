#pragma once

#include <map>

#include "adata/element.hpp"
#include "store/hdf5/library.hpp"

namespace adata::hdf5 {

/// An HDF5 file that is being written. Callers hold the Lock to construct it, and to use a handle.
class NewFile {
 public:
  /// Any `heading` starts a user block. All addresses here count from the end of that.
  NewFile(const Path& path, Task& task, std::string_view heading = {});

  hid_t id() const { return file_; }

  Handle create_group(const std::string& path) const;
  void create_link(const std::string& object, const std::string& path) const;
  /// `creation` is a copy of `plain_storage`, or that itself.
  Handle create_dataset(const std::string& path, hid_t type, hid_t space, hid_t creation) const;
  /// Not under the Lock, since reading the values may wait for threads that need it.
  void write_attributes(hid_t object, const Attributes& attributes, bool pads_text = false);

  hid_t plain_storage() const { return plain_storage_; }
  /// For writing a few values. By default, HDF5 clears a megabyte in which to convert them.
  hid_t small_transfer() const { return small_transfer_; }
  /// `type_for` a dtype, which is made only once.
  hid_t type(DType dtype);

  /// Makes room that HDF5 is to leave alone, and returns its address.
  std::uint64_t reserve(std::size_t size);
  /// Gives such room back.
  void release(std::uint64_t address, std::size_t size);

  /// The bytes are written later, by any thread, so a failure may be thrown by a later call.
  void write(std::uint64_t address, Bytes bytes);
  std::uint64_t append(Bytes bytes);
  void finish_writes() { writes_.drain(); }
  Bytes read(std::uint64_t address, std::size_t size) const;

  /// The address of a chunk that HDF5 has just written, and says is at `reported`.
  std::uint64_t chunk_address(std::uint64_t reported, ByteView chunk) const;

  /// Has `close` put this node in the place of the root of a dataset's index of chunks, once HDF5
  /// will no longer write that. The root's place never changes, and it has no checksum.
  void replace_tree_root(hid_t dataset, Bytes node);

  void close();

 private:
  Path path_;
  Handle file_;
  int descriptor_;
  std::uint64_t base_;
  std::size_t waiting_ = 0;
  /// Where each stretch of released room begins, by where it ends.
  std::map<std::uint64_t, std::uint64_t> released_;
  /// By the address of the dataset's header.
  std::map<std::uint64_t, Bytes> tree_roots_;
  std::map<DType, Handle> types_;
  Handle link_naming_;
  Handle attribute_naming_;
  Handle group_creation_;
  Handle plain_storage_;
  Handle dataset_access_;
  Handle small_transfer_;
  OrderedQueue writes_;
};

}  // namespace adata::hdf5
