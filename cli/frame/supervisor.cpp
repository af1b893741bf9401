#include "cli/frame/supervisor.hpp"

#include <fmt/format.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <fstream>
#include <sstream>

#include "cli/frame/summary.hpp"
#include "cli/frame/worker_state.hpp"

namespace adata::cli {
namespace {

constexpr std::array kCrashes{SIGSEGV, SIGBUS, SIGFPE, SIGABRT};

WorkerState* state_of_worker = nullptr;
std::array<struct sigaction, NSIG> earlier_actions{};

/// A crash that is ours keeps its core dump, or a sanitizer's report.
void on_crash(int number) {
  if (state_of_worker->blame_read_if_on_this_thread()) {
    ::prctl(PR_SET_DUMPABLE, 0);
    static_cast<void>(std::signal(number, SIG_DFL));
  } else {
    ::sigaction(number, &earlier_actions[number], nullptr);
  }
  static_cast<void>(::raise(number));
}

/// The supervisor stops when we do, and whoever continues us may not know of it.
void on_continuing(int /*number*/) { ::kill(::getppid(), SIGCONT); }

void become_worker(pid_t supervisor) {
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (::getppid() != supervisor) static_cast<void>(::raise(SIGKILL));
  struct sigaction action {};
  action.sa_flags = SA_RESTART;
  action.sa_handler = on_crash;
  for (const int number : kCrashes) ::sigaction(number, &action, &earlier_actions.at(number));
  action.sa_handler = on_continuing;
  ::sigaction(SIGCONT, &action, nullptr);
}

/// Stops or ends this process, as a signal that is blocked here has done to the worker.
void suffer(int number) {
  sigset_t only{};
  ::sigaddset(&only, number);
  static_cast<void>(std::signal(number, SIG_DFL));
  static_cast<void>(::raise(number));
  ::sigprocmask(SIG_UNBLOCK, &only, nullptr);
  ::sigprocmask(SIG_BLOCK, &only, nullptr);
}

class Supervisor {
 public:
  Supervisor(pid_t worker, const WorkerState& state, bool json)
      : worker_(worker), state_(state), json_(json) {}

  /// All `signals` must be blocked.
  [[noreturn]] void run(const sigset_t& signals) {
    for (const timespec second{1, 0};;) {
      siginfo_t sent{};
      const int number = ::sigtimedwait(&signals, &sent, &second);
      if (number > 0 && number != SIGCHLD && sent.si_pid != worker_) ::kill(worker_, number);
      if (int status = 0; ::waitpid(worker_, &status, WNOHANG | WUNTRACED) == worker_)
        WIFSTOPPED(status) ? suffer(WSTOPSIG(status)) : finish(status);
      if (is_stuck_in_hdf5()) ::kill(worker_, SIGKILL);
    }
  }

 private:
  /// In processor time of the reading thread, so that a slow disk is never taken for a loop.
  bool is_stuck_in_hdf5() {
    constexpr long kMostSecondsOfOneRead = 30;
    const std::optional<WorkerState::Read> read = state_.read_in_hand();
    if (!read) return false;
    const long ticks = ticks_of(read->thread);
    if (std::exchange(read_timed_, read->number) != read->number) ticks_at_start_ = ticks;
    stuck_ |= ticks - ticks_at_start_ > kMostSecondsOfOneRead * ::sysconf(_SC_CLK_TCK);
    return stuck_;
  }

  long ticks_of(pid_t thread) const {
    constexpr int kFieldsFromNameToTimes = 11;
    std::string text;
    std::getline(std::ifstream(fmt::format("/proc/{}/task/{}/stat", worker_, thread)), text, '\0');
    std::istringstream fields(text.substr(text.rfind(')') + 1));
    for (int i = 0; i < kFieldsFromNameToTimes; ++i) fields >> text;
    long in_program = 0;
    long in_kernel = 0;
    fields >> in_program >> in_kernel;
    return in_program + in_kernel;
  }

  [[noreturn]] void finish(int status) const {
    state_.remove_temporaries();
    if (WIFEXITED(status)) ::_exit(WEXITSTATUS(status));
    const int number = WTERMSIG(status);
    if (const auto read = state_.read_in_hand();
        read && (stuck_ || std::ranges::count(kCrashes, number) > 0)) {
      print_failure(json_, name_of(Code::Damaged),
                    read->file +
                        ": is damaged in a way that the HDF5 library cannot survive. Get an intact "
                        "copy of it.",
                    {read->file, {}});
      ::_exit(1);
    }
    ::prctl(PR_SET_DUMPABLE, 0);  // Our core dump would replace the worker's.
    suffer(number);
    ::_exit(128 + number);  // The first process of a container outlives its own signals.
  }

  pid_t worker_;
  const WorkerState& state_;
  bool json_;
  std::uint64_t read_timed_ = 0;
  long ticks_at_start_ = 0;
  bool stuck_ = false;
};

}  // namespace

void work_under_supervision(bool json) {
  state_of_worker = &WorkerState::in_shared_memory();
  own_process(*state_of_worker);

  // Whoever started us may ignore SIGCHLD, and then there would be no status to wait for.
  static_cast<void>(std::signal(SIGCHLD, SIG_DFL));
  sigset_t all{};
  sigset_t inherited{};
  ::sigfillset(&all);
  ::sigprocmask(SIG_BLOCK, &all, &inherited);
  const pid_t supervisor = ::getpid();
  // Past a limit on processes, the work goes on without a supervisor.
  const pid_t worker = ::fork();
  if (worker > 0) Supervisor(worker, *state_of_worker, json).run(all);
  if (worker == 0) become_worker(supervisor);
  ::sigprocmask(SIG_SETMASK, &inherited, nullptr);
}

}  // namespace adata::cli
