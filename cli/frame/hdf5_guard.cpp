#include "cli/frame/hdf5_guard.hpp"

#include <sys/time.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstring>

#include "runtime/temporary_path.hpp"
#include "store/hdf5/reading_state.hpp"

namespace adata::cli {
namespace {

constexpr int kMostSecondsOfOneRead = 30;

std::array<struct sigaction, NSIG> earlier_actions{};

/// The heap may be corrupt and other threads are still writing, so a new program does the removing.
[[noreturn]] void give_up_on(const char* file) {
  for (const char* part : {"Error: ", file,
                           ": is damaged in a way that the HDF5 library cannot survive. Get an "
                           "intact copy of it.\n"}) {
    if (::write(STDERR_FILENO, part, std::strlen(part)) < 0) break;
  }
  std::array<const char*, 5 + std::tuple_size_v<TemporaryPath::Slots>> words{
      "sh", "-c", R"(/bin/rm -rf -- "$@"; exit 1)", "sh"};
  std::size_t count = 4;
  for (const std::atomic<const char*>& slot : TemporaryPath::listed()) {
    if (const char* path = slot.load()) words[count++] = path;
  }
  const itimerval never{};
  ::setitimer(ITIMER_VIRTUAL, &never, nullptr);
  ::execv("/bin/sh", const_cast<char* const*>(words.data()));
  ::_exit(1);
}

void on_crash(int number) {
  if (Hdf5Reading::is_this_thread()) give_up_on(Hdf5Reading::file());
  ::sigaction(number, &earlier_actions[number], nullptr);
  static_cast<void>(::raise(number));
}

void on_second_of_work(int /*number*/) {
  const int interrupted_errno = errno;
  const char* file = Hdf5Reading::file();
  if (file != nullptr && Hdf5Reading::seconds_since_first_asked() > kMostSecondsOfOneRead)
    give_up_on(file);
  errno = interrupted_errno;
}

}  // namespace

void guard_against_hdf5() {
  struct sigaction action {};
  action.sa_flags = SA_RESTART;
  action.sa_handler = on_crash;
  for (const int number : {SIGSEGV, SIGBUS, SIGFPE, SIGABRT})
    ::sigaction(number, &action, &earlier_actions.at(number));
  // In processor time, so that a slow disk is never taken for a loop.
  action.sa_handler = on_second_of_work;
  ::sigaction(SIGVTALRM, &action, nullptr);
  const itimerval every_second{{1, 0}, {1, 0}};
  ::setitimer(ITIMER_VIRTUAL, &every_second, nullptr);
}

}  // namespace adata::cli
