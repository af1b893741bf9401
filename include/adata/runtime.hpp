#pragma once

#include <cstddef>
#include <memory>
#include <string>

#include "adata/error.hpp"

namespace adata {

class Pool;
class Scratch;

/// Such as "0.4.0".
std::string version();

/// What a Runtime may use. None of it changes a result.
struct Resources {
  /// What the front ends accept.
  static constexpr unsigned kMostThreads = 1024;
  static constexpr std::size_t kLeastMemory = std::size_t{1} << 20;
  static constexpr std::size_t kMostMemory = std::size_t{1} << 50;

  /// Threads in all, the caller's included. 0: the cores that this process may use. Fewer are
  /// used if the system refuses to start so many.
  unsigned threads = 0;
  /// Bytes for one call's data in flight. More makes larger slabs and faster transposition. 0: 48
  /// MiB a thread.
  std::size_t memory = 0;
  /// Where data that exceeds `memory` spills. Empty: the system's temporary folder.
  Path scratch_folder;
};

/// Worker threads, scratch space and a memory budget, which any number of Tasks may share, also at
/// the same time. Tasks and Datasets keep it alive.
class Runtime {
 public:
  explicit Runtime(const Resources& resources = {});
  ~Runtime();

  unsigned threads() const { return threads_; }

  /// Jobs that one queue keeps in flight: two a thread, so that none idles while results drain.
  std::size_t window() const { return 2 * std::size_t{threads_}; }

  /// The most data that one job should yield. Half the budget is left for the jobs' working space.
  std::size_t slab_bytes() const { return memory_ / (2 * window()); }

  Pool& pool() { return *pool_; }
  Scratch& scratch() { return *scratch_; }

 private:
  std::unique_ptr<Scratch> scratch_;
  std::unique_ptr<Pool> pool_;
  unsigned threads_;
  std::size_t memory_;
};

}  // namespace adata
