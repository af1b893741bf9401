#include "io/input_file.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <charconv>

#include "adata/error.hpp"
#include "formats/format.hpp"
#include "runtime/scratch.hpp"

namespace adata {
namespace {

thread_local KeptPipes* latest_kept_pipes = nullptr;

/// These are read through the descriptor, since a socket cannot be opened by its name.
std::optional<int> inherited_descriptor(const Path& path) {
  if (path == "-" || path == "/dev/stdin") return STDIN_FILENO;
  if (path.parent_path() != "/dev/fd" && path.parent_path() != "/proc/self/fd") return std::nullopt;
  const std::string name = path.filename();
  int descriptor = 0;
  const auto [end, status] = std::from_chars(name.data(), name.data() + name.size(), descriptor);
  return status == std::errc() && *end == 0 ? std::optional(descriptor) : std::nullopt;
}

std::pair<dev_t, ino_t> identity_of_input(const Path& path) {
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
  if (folder.empty()) return folder;
  folder = std::filesystem::absolute(folder);
  while (!std::filesystem::is_directory(folder)) folder = folder.parent_path();
  return folder;
}

struct PipeCopy {
  explicit PipeCopy(const Path& scratch_folder)
      : folder(Scratch(scratch_folder).named_folder()),
        path(*folder / "pipe"),
        file(path, O_RDWR | O_CREAT) {}

  std::shared_ptr<const Path> folder;
  Path path;
  File file;
};

InputFile copy_of_pipe(const Path& path, std::uint64_t most_bytes, const Task& task) {
  const std::optional<int> inherited = inherited_descriptor(path);
  std::optional<File> opened;
  if (!inherited) opened.emplace(path, O_RDONLY | O_NONBLOCK);
  const int descriptor = opened ? opened->descriptor() : inherited.value();

  const auto copy = std::make_shared<PipeCopy>(existing_part_of(task.runtime().scratch().folder()));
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

InputFile open_input(const Path& path, std::uint64_t most_bytes) {
  return within({path.string(), {}}, [&]() -> InputFile {
    if (path != "-") check_exists(path);
    if (std::filesystem::is_directory(path))
      throw Error(Code::WrongFormat, "is a folder", "Name a file");
    if (!is_pipe(path)) return {std::filesystem::absolute(path), extent_of_file(path)};

    KeptPipes* const latest = latest_kept_pipes;
    if (latest == nullptr) return copy_of_pipe(path, most_bytes, Task({.threads = 1}));
    const auto identity = identity_of_input(path);
    for (const KeptPipes* kept = latest; kept != nullptr; kept = kept->outer_) {
      if (const auto copy = kept->copies_.find(identity); copy != kept->copies_.end())
        return copy->second;
    }
    return latest->copies_.emplace(identity, copy_of_pipe(path, most_bytes, latest->task_))
        .first->second;
  });
}

KeptPipes::KeptPipes(const Task& task)
    : task_(task), outer_(std::exchange(latest_kept_pipes, this)) {}

KeptPipes::~KeptPipes() { latest_kept_pipes = outer_; }

}  // namespace adata
