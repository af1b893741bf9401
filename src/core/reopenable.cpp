#include "core/reopenable.hpp"

#include <cerrno>

#include "adata/error.hpp"

namespace adata {

FileVersion version_of(const struct stat& status) {
  // The time of the last change of status also shows a rewrite that put the other time back.
  return {static_cast<std::int64_t>(status.st_ino),
          status.st_size,
          status.st_mtim.tv_sec,
          status.st_mtim.tv_nsec,
          status.st_ctim.tv_sec,
          status.st_ctim.tv_nsec};
}

void check_unchanged(const Path& path, std::optional<FileVersion>& known) {
  struct stat status {};
  if (::stat(path.c_str(), &status) != 0) throw system_failure("cannot open", errno);
  const FileVersion now = version_of(status);
  if (known.value_or(now) != now) throw changed_while_read();
  known = now;
}

}  // namespace adata
