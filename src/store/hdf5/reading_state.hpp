#pragma once

// The HDF5 library trusts what a file says of itself, and on some damage it crashes or loops for
// ever. This lets a program's signal handlers tell that from a fault of its own.
namespace adata {

/// Says, for as long as it lives, that this thread is in the library reading a file. Only one
/// thread at a time may hold any.
class Hdf5Reading {
 public:
  explicit Hdf5Reading(const char* printable_name);
  Hdf5Reading(const Hdf5Reading&) = delete;
  Hdf5Reading& operator=(const Hdf5Reading&) = delete;
  ~Hdf5Reading();

  // These are safe to call in a signal handler.

  /// The file that the library is reading now, or null.
  static const char* file();
  static bool is_this_thread();
  /// The processor time that the reading thread has spent on the present read since this was first
  /// asked of it. Other threads' work does not count, nor does waiting for the disk.
  static double seconds_since_first_asked();

 private:
  const char* outer_file_;
};

}  // namespace adata
