#include "cli/frame/terminal.hpp"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <cerrno>
#include <cmath>
#include <cstdio>

#include "adata/error.hpp"
#include "core/text.hpp"

namespace adata::cli {
namespace {

/// A message that cannot be shown is no reason to stop the work.
void write_to_stderr(std::string_view text) {
  static_cast<void>(std::fwrite(text.data(), 1, text.size(), stderr));
}

std::size_t terminal_width() {
  winsize size{};
  return ::ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

std::string time_left(double elapsed, double fraction) {
  constexpr double kEnoughToTell = 0.005;
  if (fraction < kEnoughToTell) return "--:--";
  const long seconds = std::lround(std::ceil(elapsed * (1 - fraction) / fraction));
  if (seconds < 3600) return fmt::format("{:02}:{:02}", seconds / 60, seconds % 60);
  return fmt::format("{}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60);
}

}  // namespace

void print_data(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) == text.size() && std::fflush(stdout) == 0) {
    return;
  }
  if (errno == EPIPE) throw OutputClosed();
  throw system_failure("cannot write", errno, {"standard output", {}});
}

void print_message(std::string_view line) { write_to_stderr(printable(line) + "\n"); }

ProgressBar::ProgressBar(bool wanted) : enabled_(wanted && ::isatty(STDERR_FILENO) != 0) {}

void ProgressBar::show(const std::string& element, double fraction) {
  constexpr std::chrono::milliseconds kInterval{100};
  constexpr std::size_t kBarWidth = 30;
  if (!enabled_) return;
  const Clock::time_point now = Clock::now();
  if (drawn_ && now - last_drawn_ < kInterval) return;
  if (!std::exchange(drawn_, true)) started_ = now;
  last_drawn_ = now;

  const std::string filled(static_cast<std::size_t>(fraction * kBarWidth), '#');
  const std::string line =
      fmt::format("[{:.<{}}] {:3.0f}%  ETA {}  {}", filled, kBarWidth, std::floor(fraction * 100),
                  time_left(std::chrono::duration<double>(now - started_).count(), fraction),
                  printable(element));
  write_to_stderr(fmt::format("\r{:.{}}\x1b[K", line, terminal_width() - 1));
}

void ProgressBar::erase() {
  if (std::exchange(drawn_, false)) write_to_stderr("\r\x1b[K");
}

}  // namespace adata::cli
