#pragma once

#include <sys/types.h>

#include <array>
#include <atomic>
#include <climits>
#include <optional>

#include "adata/process.hpp"

namespace adata::cli {

/// What the working process has in hand, kept in memory that its supervisor shares.
class WorkerState : public ProcessObserver {
 public:
  /// Call it before the fork. It lasts for as long as the program.
  static WorkerState& in_shared_memory();

  void temporary_made(const Path& path) noexcept override;
  void temporary_removed(const Path& path) noexcept override;
  void hdf5_read_begins(std::string_view file) noexcept override;
  void hdf5_read_ends() noexcept override;

  /// For the worker's handler of a crash: whether this thread is in a read by HDF5. If it is not,
  /// the crash is not the file's fault, and `read_in_hand` gives nothing from then on.
  bool blame_read_if_on_this_thread();

  // The rest is for the supervisor.

  struct Read {
    /// Different for each read.
    std::uint64_t number;
    pid_t thread;
    std::string file;
  };
  std::optional<Read> read_in_hand() const;

  /// Call it once the worker is dead.
  void remove_temporaries() const;

 private:
  using Text = std::array<char, PATH_MAX>;

  struct Temporary {
    /// Where the worker keeps the path, or null.
    std::atomic<const Path*> holder;
    Text path;
  };

  std::array<Temporary, 64> temporaries_;
  std::atomic<std::uint64_t> reads_begun_;
  std::atomic<int> reads_open_;
  std::atomic<pid_t> reader_;
  std::atomic<bool> other_thread_crashed_;
  Text file_;
};

}  // namespace adata::cli
