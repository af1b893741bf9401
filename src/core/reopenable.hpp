#pragma once

#include <sys/stat.h>

#include <array>
#include <cerrno>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>

#include "core/file.hpp"

namespace adata {

/// What changes when a file is rewritten or replaced: its inode, size and times.
using FileVersion = std::array<std::int64_t, 6>;

inline FileVersion version_of(const struct stat& status) {
  // A rewrite can put the modification time back, but not the time of the last change of status.
  return {static_cast<std::int64_t>(status.st_ino),
          status.st_size,
          status.st_mtim.tv_sec,
          status.st_mtim.tv_nsec,
          status.st_ctim.tv_sec,
          status.st_ctim.tv_nsec};
}

/// Something that holds an input open, such as a descriptor, and can be opened again. Only the most
/// recently opened of each type stay open, so that any number of inputs fit an open-file limit.
/// Thread-safe.
template <class Open>
class Reopenable {
 public:
  using Opener = std::function<std::shared_ptr<Open>(const Path&)>;

  Reopenable(const Path& path, Opener open) : path_(pinned(path)), open_(std::move(open)) {}
  Reopenable(const Reopenable&) = delete;
  Reopenable& operator=(const Reopenable&) = delete;
  ~Reopenable() {
    const std::shared_ptr<Open> closed_after_the_lock = current_.lock();
    const std::scoped_lock lock(recent().mutex);
    std::erase(recent().kept, closed_after_the_lock);
  }

  /// It stays open for as long as the result is held.
  std::shared_ptr<Open> get() const {
    constexpr std::size_t kMostKept = 12;
    std::shared_ptr<Open> closed_after_the_locks;
    const std::scoped_lock own(mutex_);
    if (std::shared_ptr<Open> open = current_.lock()) return open;
    std::shared_ptr<Open> open = open_(path_);
    struct stat status {};
    if (::stat(path_.c_str(), &status) != 0) throw system_failure("cannot open", errno);
    if (!version_) version_ = version_of(status);
    if (version_ != version_of(status)) throw changed_while_read();
    current_ = open;
    const std::scoped_lock lock(recent().mutex);
    recent().kept.push_back(open);
    if (recent().kept.size() > kMostKept) {
      closed_after_the_locks = std::move(recent().kept.front());
      recent().kept.pop_front();
    }
    return open;
  }

 private:
  struct Recent {
    std::mutex mutex;
    std::deque<std::shared_ptr<Open>> kept;
  };

  static Recent& recent() {
    // Never destroyed, since a Dataset in a static variable may outlive any static of ours.
    static auto* const shared = new Recent;
    return *shared;
  }

  Path path_;
  Opener open_;
  mutable std::mutex mutex_;
  mutable std::optional<FileVersion> version_;
  mutable std::weak_ptr<Open> current_;
};

}  // namespace adata
