#pragma once

#include <map>
#include <memory>
#include <string>

#include "adata/base/context.hpp"
#include "adata/base/reopenable.hpp"
#include "adata/store/hdf5/library.hpp"
#include "adata/store/hdf5/reading_state.hpp"
#include "adata/store/node.hpp"

namespace adata::hdf5 {

/// An HDF5 file open for reading, both through the library and as plain bytes.
class InputFile {
 public:
  InputFile(const Path& path, Context& context);

  /// Opens the object at an absolute path. Links never lead to another file.
  Handle open(const std::string& address) const;

  /// The same, kept for as long as the file stays open. It is valid while the Lock is held.
  hid_t kept_open(const std::string& address) const;

  /// Link access that refuses external links.
  hid_t link_access() const { return link_access_; }

  void count_visit() const { visits_.add(context_); }

  const Extent& bytes() const { return bytes_; }

  /// Whether addresses and lengths take 8 bytes, and count from the start of the file.
  bool has_usual_addresses() const { return usual_addresses_; }

  Context& context() const { return context_; }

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
  mutable VisitCount visits_;
  Context& context_;
};

/// The Lock for calls that read a file, which says so through Hdf5Reading.
class ReadLock {
 public:
  explicit ReadLock(const InputFile& file) : reading_(file.printable_name_.c_str()) {}

 private:
  Lock lock_;
  Hdf5Reading reading_;
};

}  // namespace adata::hdf5
