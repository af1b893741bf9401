#pragma once

#include <limits>
#include <map>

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

struct InputFile {
  /// An absolute path, for a library that opens files itself: the input's own, or its copy's.
  Path path;
  /// A copy lasts for as long as these are held.
  Extent bytes;
};

/// A pipe is read to its end, or until it has given more than `most_bytes`.
InputFile open_input(const Path& path,
                     std::uint64_t most_bytes = std::numeric_limits<std::uint64_t>::max());

/// While one lives, a pipe that this thread opens again gives the same bytes. They may be nested,
/// and the latest says where new copies go and when to stop waiting for a writer.
class KeptPipes {
 public:
  explicit KeptPipes(const Task& task);
  KeptPipes(const KeptPipes&) = delete;
  KeptPipes& operator=(const KeptPipes&) = delete;
  ~KeptPipes();

 private:
  friend InputFile open_input(const Path& path, std::uint64_t most_bytes);

  const Task& task_;
  KeptPipes* outer_;
  /// By device and inode.
  std::map<std::pair<dev_t, ino_t>, InputFile> copies_;
};

}  // namespace adata
