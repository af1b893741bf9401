#include "store/hdf5/reading_state.hpp"

#include <pthread.h>

#include <atomic>
#include <cstdint>
#include <ctime>

namespace adata {
namespace {

std::atomic<const char*> file_being_read = nullptr;
std::atomic<clockid_t> clock_of_reader;
/// Odd while `clock_of_reader` is being set, and otherwise different for each read.
std::atomic<std::uint64_t> read_number = 0;
thread_local int reads_of_this_thread = 0;

}  // namespace

Hdf5Reading::Hdf5Reading(const char* printable_name) : outer_file_(file_being_read) {
  clockid_t clock{};
  ::pthread_getcpuclockid(::pthread_self(), &clock);
  ++read_number;
  clock_of_reader = clock;
  ++read_number;
  file_being_read = printable_name;
  ++reads_of_this_thread;
}

Hdf5Reading::~Hdf5Reading() {
  --reads_of_this_thread;
  file_being_read = outer_file_;
}

const char* Hdf5Reading::file() { return file_being_read; }

bool Hdf5Reading::is_this_thread() { return reads_of_this_thread > 0; }

// The clock is read here and not when a read begins, which would cost each a system call.
double Hdf5Reading::seconds_since_first_asked() {
  static std::atomic_flag asking;
  static std::uint64_t number_asked_of = 0;
  static double first_answer = 0;
  if (file() == nullptr || asking.test_and_set()) return 0;

  double seconds = 0;
  const std::uint64_t number = read_number;
  timespec time{};
  if (number % 2 == 0 && ::clock_gettime(clock_of_reader, &time) == 0 && number == read_number) {
    const double now = static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_nsec) / 1e9;
    if (number != number_asked_of) first_answer = now;
    number_asked_of = number;
    seconds = now - first_answer;
  }
  asking.clear();
  return seconds;
}

}  // namespace adata
