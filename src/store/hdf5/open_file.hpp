#pragma once

#include <map>
#include <memory>
#include <string>

#include "adata/task.hpp"
#include "core/file.hpp"
#include "core/reopenable.hpp"
#include "store/hdf5/library.hpp"
#include "store/node.hpp"

namespace adata::hdf5 {

/// An HDF5 file open for reading, both through the library and as plain bytes.
class OpenFile {
 public:
  OpenFile(const Path& path, Task& task);

  /// Opens the object at an absolute path. Links never lead to another file.
  Handle open(const std::string& address) const;

  /// The same, kept for as long as the file stays open. It is valid while the Lock is held.
  hid_t kept_open(const std::string& address) const;

  /// Link access that refuses external links.
  hid_t link_access() const { return link_access_; }

  void count_visit() const { visits_.add(*task_); }

  /// The array that was first given for this dataset, so that a matrix with two names is one.
  /// Call it under the Lock.
  ArrayPtr same_as_before(hid_t dataset, const ArrayPtr& array) const;

  /// What follows any user block, which is where the file's addresses count from.
  const Extent& bytes() const { return bytes_; }
  /// The size of that block.
  std::uint64_t base() const { return base_; }

  /// Whether addresses and lengths take 8 bytes.
  bool has_usual_addresses() const { return usual_addresses_; }

  Task& task() const { return *task_; }

 private:
  friend class ReadLock;

  struct Open {
    Handle file;
    std::map<std::string, Handle> objects;
  };

  std::string printable_name_;
  Extent bytes_;
  Reopenable<Open> file_;
  Handle link_access_;
  bool usual_addresses_;
  std::uint64_t base_ = 0;
  mutable VisitCount visits_;
  /// By the address of their header.
  mutable std::map<std::uint64_t, std::weak_ptr<const Array>> matrices_;
  std::shared_ptr<Task> task_;
};

/// The Lock for calls that read a file, of which the owner of the process is told.
class ReadLock {
 public:
  explicit ReadLock(const OpenFile& file);
  ~ReadLock();

 private:
  Lock lock_;
};

}  // namespace adata::hdf5
