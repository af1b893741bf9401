#pragma once

#include <limits>

#include "adata/task.hpp"
#include "core/file.hpp"

// Inputs that may be pipes. A pipe can be read only once, and only in order, so it is copied to
// temporary space, where its readers and its provenance record all find it.
namespace adata {

/// Whether it is `-` for standard input, an inherited descriptor such as /dev/stdin or /dev/fd/63,
/// a named pipe or a device.
bool is_pipe(const Path& path);

/// Whether both name one file or one pipe.
bool is_same_input(const Path& first, const Path& second);

/// Throws a UsageError if the path does not exist.
void check_exists(const Path& path);

struct InputFile {
  /// As the user gave it.
  std::string name;
  /// An absolute path, for a library that opens files itself: the input's own, or its copy's.
  Path path;
  /// A copy lasts for as long as these are held.
  Extent bytes;
};

/// A pipe is read to its end, or until it has given more than `most_bytes`. Opened again by any
/// part of the same call, it gives the same bytes.
InputFile open_input(const Path& path, const Task& task,
                     std::uint64_t most_bytes = std::numeric_limits<std::uint64_t>::max());

/// Refuses a pipe.
InputFile open_regular_file(const Path& path);

}  // namespace adata
