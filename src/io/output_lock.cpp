#include "io/output_lock.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>

#include "adata/error.hpp"

namespace adata {

OutputLock::OutputLock(Path output) : path_(std::move(output += kLockSuffix)) {
  // The holder before us may unlink the file between our open and our lock.
  do {
    file_ = std::make_unique<File>(path_, O_RDWR | O_CREAT | O_NOFOLLOW);
    // Any other failure means a file system without locks, where we can only go ahead.
    if (::flock(file_->descriptor(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
      throw Error(Code::Locked, "another adata process is writing it",
                  "Wait for it, or choose another name");
    }
  } while (!still_linked());
  held_.emplace(path_);
}

OutputLock::~OutputLock() { ::unlink(path_.c_str()); }

bool OutputLock::still_linked() const {
  struct stat held {};
  struct stat named {};
  return ::fstat(file_->descriptor(), &held) == 0 && ::stat(path_.c_str(), &named) == 0 &&
         held.st_ino == named.st_ino;
}

}  // namespace adata
