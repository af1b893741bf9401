#pragma once

#include <atomic>

// The HDF5 library trusts what a file says of itself, and on some damage it crashes or loops for
// ever. This lets a program's signal handlers tell that from a fault of its own.
namespace adata {

struct Hdf5Reading {
  /// The printable name of the file that the library is reading now, or null.
  std::atomic<const char*> file = nullptr;
  /// Zeroed whenever a read begins. A watchdog may count it up.
  std::atomic<int> seconds = 0;
};

Hdf5Reading& hdf5_reading();

/// Whether it is this thread that is reading.
bool is_reading_hdf5();

}  // namespace adata
