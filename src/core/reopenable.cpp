#include "core/reopenable.hpp"

#include <sys/stat.h>

#include <cerrno>

#include "adata/error.hpp"

namespace adata {

void check_unchanged(const Path& path, std::optional<FileVersion>& known) {
  struct stat status {};
  if (::stat(path.c_str(), &status) != 0) throw system_failure("cannot open", errno);
  const FileVersion now{static_cast<std::int64_t>(status.st_ino), status.st_size,
                        status.st_mtim.tv_sec, status.st_mtim.tv_nsec};
  if (known.value_or(now) != now) throw changed_while_read();
  known = now;
}

}  // namespace adata
