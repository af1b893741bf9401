#pragma once

#include <string_view>

#include "adata/error.hpp"

// Left to itself, the library changes nothing that others in the process can see: no signal
// handler, environment variable, log level, error handler or filter of HDF5.
namespace adata {

/// What a program must know in order to clean up after a crash. It is called on any thread.
class ProcessObserver {
 public:
  virtual ~ProcessObserver() = default;

  /// A file or folder now exists that adata will remove. Its name has ".adata-" in it.
  virtual void temporary_made(const Path& /*path*/) noexcept {}
  /// It is given the very object that `temporary_made` was.
  virtual void temporary_removed(const Path& /*path*/) noexcept {}

  /// This thread enters the HDF5 library, which crashes or loops on some damaged files. Reads may
  /// be nested, but only one thread at a time is in any. The name is safe to print.
  virtual void hdf5_read_begins(std::string_view /*file*/) noexcept {}
  virtual void hdf5_read_ends() noexcept {}
};

/// For a program in which only adata uses HDF5 and htslib. Call it before all else, with an
/// observer that is never destroyed. From then on:
/// - HDF5 decodes LZF, Blosc and zstd with adata's decoders, in place of any plugin's.
/// - HDF5 has no exit handler, which can crash on a file whose writing failed.
/// - htslib does not print its own warnings and errors to standard error.
void own_process(ProcessObserver& observer);

}  // namespace adata
