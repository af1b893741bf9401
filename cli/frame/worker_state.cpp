#include "cli/frame/worker_state.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <new>
#include <span>
#include <vector>

namespace adata::cli {
namespace {

pid_t number_of_this_thread() {
  thread_local const auto number = static_cast<pid_t>(::syscall(SYS_gettid));
  return number;
}

void share(std::string_view text, std::span<char> room) {
  room[text.copy(room.data(), room.size() - 1)] = 0;
}

std::string shared_text(std::span<const char> room) {
  return {room.data(), ::strnlen(room.data(), room.size())};
}

}  // namespace

WorkerState& WorkerState::in_shared_memory() {
  void* memory = ::mmap(nullptr, sizeof(WorkerState), PROT_READ | PROT_WRITE,
                        MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) throw std::bad_alloc();
  return *new (memory) WorkerState();
}

void WorkerState::temporary_made(const Path& path) noexcept {
  if (path.native().size() >= PATH_MAX) return;
  for (Temporary& slot : temporaries_) {
    if (const Path* none = nullptr; slot.holder.compare_exchange_strong(none, &path))
      return share(path.native(), slot.path);
  }
}

void WorkerState::temporary_removed(const Path& path) noexcept {
  for (Temporary& slot : temporaries_) {
    if (slot.holder != &path) continue;
    slot.path.fill(0);
    slot.holder = nullptr;
  }
}

void WorkerState::hdf5_read_begins(std::string_view file) noexcept {
  if (reads_open_ == 0) share(file, file_);
  reader_ = number_of_this_thread();
  ++reads_begun_;
  ++reads_open_;
}

void WorkerState::hdf5_read_ends() noexcept { --reads_open_; }

bool WorkerState::blame_read_if_on_this_thread() {
  if (reads_open_ > 0 && reader_ == number_of_this_thread()) return true;
  other_thread_crashed_ = true;
  return false;
}

std::optional<WorkerState::Read> WorkerState::read_in_hand() const {
  if (reads_open_ == 0 || other_thread_crashed_) return std::nullopt;
  return Read{reads_begun_, reader_, shared_text(file_)};
}

void WorkerState::remove_temporaries() const {
  std::vector<Path> paths;
  for (const Temporary& slot : temporaries_) {
    // The worker may have died halfway through a name, or written over one.
    const Path path = shared_text(slot.path);
    if (path.filename().native().find(".adata-") == std::string::npos) continue;
    // Its locks died with it, so another run may have taken over. Ours last until we exit.
    const int lock = ::open(path.c_str(), O_RDONLY | O_NOFOLLOW | O_NONBLOCK);
    if (::flock(lock, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) return;
    // The latest first, since a lock file is made before what it guards.
    paths.insert(paths.begin(), path);
  }
  std::error_code left_for_the_next_run;
  for (const Path& path : paths) std::filesystem::remove_all(path, left_for_the_next_run);
}

}  // namespace adata::cli
