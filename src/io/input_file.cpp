#include "io/input_file.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <charconv>

#include "adata/error.hpp"
#include "runtime/pipe_copies.hpp"
#include "runtime/scratch.hpp"

namespace adata {
namespace {

/// These are read through the descriptor, since a socket cannot be opened by its name.
std::optional<int> inherited_descriptor(const Path& path) {
  if (path == "-" || path == "/dev/stdin") return STDIN_FILENO;
  if (path.parent_path() != "/dev/fd" && path.parent_path() != "/proc/self/fd") return std::nullopt;
  const std::string name = path.filename();
  int descriptor = 0;
  const auto [end, status] = std::from_chars(name.data(), name.data() + name.size(), descriptor);
  return status == std::errc() && *end == 0 ? std::optional(descriptor) : std::nullopt;
}

PipeCopies::Identity identity_of_input(const Path& path) {
  struct stat status {};
  const std::optional<int> descriptor = inherited_descriptor(path);
  if ((descriptor ? ::fstat(*descriptor, &status) : ::stat(path.c_str(), &status)) != 0)
    throw system_failure("cannot open", errno, {path.string(), {}});
  return {status.st_dev, status.st_ino};
}

/// Waits in short turns, because a blocked read would outlast an interrupt. 0 at the end.
std::size_t read_when_ready(int descriptor, ByteSpan out, const Task& task) {
  constexpr int kTurnMilliseconds = 100;
  for (;;) {
    pollfd wanted{descriptor, POLLIN, 0};
    const int ready = ::poll(&wanted, 1, kTurnMilliseconds);
    task.check_cancelled();
    if (ready == 0) continue;
    const ssize_t got = ready < 0 ? -1 : ::read(descriptor, out.data(), out.size());
    if (got >= 0) return got;
    if (errno != EINTR && errno != EAGAIN) throw system_failure("cannot read", errno);
  }
}

/// Pipes may be read before the folder for the results is made.
Path existing_part_of(Path folder) {
  while (folder.has_relative_path() && !std::filesystem::is_directory(folder))
    folder = folder.parent_path();
  return folder;
}

struct ScratchCopy {
  explicit ScratchCopy(const Path& scratch_folder)
      : folder(Scratch(scratch_folder).named_folder()),
        path(*folder / "pipe"),
        file(path, O_RDWR | O_CREAT) {}

  std::shared_ptr<const Path> folder;
  Path path;
  File file;
};

PipeCopies::Copy copy_of_pipe(const Path& path, std::uint64_t most_bytes, const Task& task) {
  const std::optional<int> inherited = inherited_descriptor(path);
  std::optional<File> opened;
  if (!inherited) opened.emplace(path, O_RDONLY | O_NONBLOCK);
  const int descriptor = opened ? opened->descriptor() : inherited.value();

  const auto copy =
      std::make_shared<ScratchCopy>(existing_part_of(task.runtime().scratch().folder()));
  const Origin scratch{copy->folder->parent_path().string(), "temporary file"};
  Bytes piece(kMiB);
  std::uint64_t size = 0;
  while (size <= most_bytes) {
    const std::size_t got = read_when_ready(descriptor, piece, task);
    if (got == 0) break;
    within(scratch, [&] { copy->file.write(size, ByteView(piece).first(got)); });
    size += got;
  }
  return {copy->path, {std::shared_ptr<const ByteSource>(copy, &copy->file), 0, size}};
}

}  // namespace

bool is_pipe(const Path& path) {
  namespace fs = std::filesystem;
  std::error_code absent;
  const fs::file_status status = fs::status(path, absent);
  return inherited_descriptor(path) || fs::is_fifo(status) || fs::is_character_file(status);
}

bool is_same_input(const Path& first, const Path& second) {
  return identity_of_input(first) == identity_of_input(second);
}

void check_exists(const Path& path) {
  std::error_code failure;
  if (std::filesystem::exists(path, failure)) return;
  if (failure) throw system_failure("cannot open", failure.value(), {path.string(), {}});
  throw MissingInput(path);
}

InputFile open_input(const Path& path, const Task& task, std::uint64_t most_bytes) {
  if (!is_pipe(path)) return open_regular_file(path);
  return within({path.string(), {}}, [&]() -> InputFile {
    if (path != "-") check_exists(path);
    const PipeCopies::Copy copy = task.pipes().copy_of(
        identity_of_input(path), [&] { return copy_of_pipe(path, most_bytes, task); });
    return {path, copy.path, copy.bytes};
  });
}

InputFile open_regular_file(const Path& path) {
  check_exists(path);
  return within({path.string(), {}}, [&]() -> InputFile {
    if (std::filesystem::is_directory(path))
      throw Error(Code::WrongFormat, "is a folder", "Name a file");
    if (!std::filesystem::is_regular_file(path))
      throw Error(Code::WrongFormat, "is not a regular file", "Check the path");
    return {path, std::filesystem::absolute(path), extent_of_file(path)};
  });
}

}  // namespace adata
