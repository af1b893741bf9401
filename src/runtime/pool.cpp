#include "runtime/pool.hpp"

#include <sched.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <fstream>
#include <string>

namespace adata {
namespace {

/// The tightest cgroup v2 quota on this process or its ancestors, in cores.
double cpu_quota() {
  double cores = INFINITY;
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    if (!line.starts_with("0::/")) continue;
    for (std::filesystem::path group = line.substr(4);; group = group.parent_path()) {
      std::ifstream limit("/sys/fs/cgroup" / group / "cpu.max");
      double quota = 0;
      double period = 0;
      if (limit >> quota >> period && period > 0) cores = std::min(cores, quota / period);
      if (!group.has_relative_path()) break;
    }
  }
  return cores;
}

}  // namespace

unsigned available_cores() {
  cpu_set_t allowed;
  const double cores = ::sched_getaffinity(0, sizeof allowed, &allowed) == 0
                           ? CPU_COUNT(&allowed)
                           : static_cast<double>(std::thread::hardware_concurrency());
  return static_cast<unsigned>(std::max(1.0, std::min(cores, std::ceil(cpu_quota()))));
}

Pool::Pool(unsigned workers) {
  try {
    while (workers_.size() < workers)
      workers_.emplace_back([this](const std::stop_token& stop) { work(stop); });
  } catch (const std::system_error&) {
    // If it is address space that ran out, the work needs some of it back.
    workers_.resize(workers_.size() / 2);
  }
}

void Pool::post(std::function<void()> job) {
  if (workers_.empty()) return;
  {
    const std::scoped_lock lock(mutex_);
    jobs_.push_back(std::move(job));
  }
  posted_.notify_one();
}

void Pool::work(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (posted_.wait(lock, stop, [&] { return !jobs_.empty(); })) {
    const std::function<void()> job = std::move(jobs_.front());
    jobs_.pop_front();
    lock.unlock();
    job();
    lock.lock();
  }
}

}  // namespace adata
