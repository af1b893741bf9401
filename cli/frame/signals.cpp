#include "cli/frame/signals.hpp"

#include <csignal>

namespace adata::cli {
namespace {

std::atomic<int> received_signal = 0;

void note_signal(int number) { received_signal.store(number); }

}  // namespace

void handle_signals() {
  struct sigaction action {};
  action.sa_flags = SA_RESTART;
  action.sa_handler = note_signal;
  ::sigaction(SIGINT, &action, nullptr);
  ::sigaction(SIGTERM, &action, nullptr);

  // nohup ignores SIGHUP on our behalf, and that must stand.
  struct sigaction inherited {};
  ::sigaction(SIGHUP, nullptr, &inherited);
  if (inherited.sa_handler != SIG_IGN) ::sigaction(SIGHUP, &action, nullptr);

  action.sa_handler = SIG_IGN;
  ::sigaction(SIGPIPE, &action, nullptr);
  ::sigaction(SIGXFSZ, &action, nullptr);
}

const std::atomic<int>& stop_signal() { return received_signal; }

}  // namespace adata::cli
