#pragma once

#include <memory>
#include <string>

#include "adata/base/context.hpp"
#include "adata/store/hdf5/library.hpp"
#include "adata/store/node.hpp"

namespace adata::hdf5 {

/// An HDF5 file open for reading, both through the library and as plain bytes.
class InputFile {
 public:
  InputFile(const Path& path, Context& context);

  /// Opens the object at an absolute path. Links never lead to another file.
  Handle open(const std::string& address) const;

  /// Link access that refuses external links.
  hid_t link_access() const { return link_access_; }

  void count_visit() const { visits_.add(context_); }

  const Extent& bytes() const { return bytes_; }

  /// Whether addresses and lengths take 8 bytes, and count from the start of the file.
  bool has_usual_addresses() const { return usual_addresses_; }

  Context& context() const { return context_; }

 private:
  Extent bytes_;
  Handle file_;
  Handle link_access_;
  bool usual_addresses_;
  mutable VisitCount visits_;
  Context& context_;
};

}  // namespace adata::hdf5
