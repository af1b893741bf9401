#pragma once

#include <map>
#include <mutex>

#include "core/file.hpp"

namespace adata {

/// The pipes that a call has read, each copied to temporary space. Thread-safe.
class PipeCopies {
 public:
  /// A device and an inode.
  using Identity = std::pair<dev_t, ino_t>;

  struct Copy {
    Path path;
    /// The file lasts for as long as these are held.
    Extent bytes;
  };

  /// Calls `make` only the first time for each pipe.
  Copy copy_of(Identity pipe, const std::function<Copy()>& make) {
    const std::scoped_lock lock(mutex_);
    if (!copies_.contains(pipe)) copies_.emplace(pipe, make());
    return copies_.at(pipe);
  }

  void include(PipeCopies& other) {
    if (&other == this) return;
    const std::scoped_lock lock(mutex_, other.mutex_);
    copies_.insert(other.copies_.begin(), other.copies_.end());
  }

  void clear() {
    const std::scoped_lock lock(mutex_);
    copies_.clear();
  }

 private:
  std::mutex mutex_;
  std::map<Identity, Copy> copies_;
};

}  // namespace adata
