#include "runtime/scratch.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdlib>
#include <utility>

#include "adata/error.hpp"
#include "runtime/process.hpp"

namespace adata {
namespace {

constexpr const char* kScratchName = ".adata-scratch-XXXXXX";

Origin scratch_origin(const std::string& folder) { return {folder, "temporary file"}; }

/// A folder that is locked for as long as its maker lives.
struct HeldFolder {
  explicit HeldFolder(const Path& folder) : name(folder), lock(folder, O_RDONLY | O_DIRECTORY) {
    ::flock(lock.descriptor(), LOCK_SH);
  }
  HeldFolder(const HeldFolder&) = delete;
  HeldFolder& operator=(const HeldFolder&) = delete;
  ~HeldFolder() {
    std::error_code left_for_the_next_run;
    std::filesystem::remove_all(name.path(), left_for_the_next_run);
  }

  TemporaryPath name;
  File lock;
};

/// Some cluster disks keep locks for each machine apart, so each looks only at its own folders.
std::string prefix_of_this_machine() {
  std::array<char, 256> host{};
  ::gethostname(host.data(), host.size() - 1);
  return fmt::format(".adata-scratch-{:x}-", std::hash<std::string_view>()(host.data()));
}

void remove_abandoned(const Path& parent, const std::string& prefix) {
  std::error_code unreadable;
  for (const auto& entry : std::filesystem::directory_iterator(parent, unreadable)) {
    // A folder that is still empty may be a moment away from its lock.
    if (!entry.path().filename().string().starts_with(prefix) ||
        std::filesystem::is_empty(entry, unreadable))
      continue;
    const int descriptor =
        ::open(entry.path().c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (descriptor < 0) continue;
    const File folder(descriptor);
    if (::flock(descriptor, LOCK_EX | LOCK_NB) == 0) std::filesystem::remove_all(entry, unreadable);
  }
}

}  // namespace

std::shared_ptr<const Path> Scratch::named_folder() const {
  const std::string prefix = prefix_of_this_machine();
  remove_abandoned(folder_, prefix);
  std::string name = folder_ / (prefix + "XXXXXX");
  return within({folder_.string(), "temporary folder"}, [&] {
    if (::mkdtemp(name.data()) == nullptr) throw system_failure("cannot create", errno);
    const auto held = std::make_shared<HeldFolder>(name);
    return std::shared_ptr<const Path>(held, &held->name.path());
  });
}

std::shared_ptr<Scratch::Space> Scratch::allocate(std::uint64_t size) {
  constexpr std::uint64_t kPage = 4096;
  const std::scoped_lock lock(mutex_);
  if (!file_) {
    std::string name = folder_ / kScratchName;
    const int descriptor = ::mkostemp(name.data(), O_CLOEXEC);
    if (descriptor < 0) throw system_failure("cannot create", errno, scratch_origin(folder_));
    ::unlink(name.c_str());
    file_ = std::make_shared<File>(descriptor);
  }
  const std::uint64_t end = used_ + (size + kPage - 1) / kPage * kPage;
  if (::ftruncate(file_->descriptor(), static_cast<off_t>(end)) != 0) {
    throw system_failure("cannot write", errno, scratch_origin(folder_));
  }
  return std::make_shared<Space>(file_, folder_, std::exchange(used_, end), size);
}

Extent Scratch::keep(ByteView bytes) {
  const std::shared_ptr<Space> space = allocate(bytes.size());
  space->write(0, bytes);
  return space->extent();
}

Scratch::Space::Space(std::shared_ptr<File> file, std::string folder, std::uint64_t offset,
                      std::uint64_t size)
    : file_(std::move(file)), folder_(std::move(folder)), offset_(offset), size_(size) {}

Scratch::Space::~Space() {
  // Where holes cannot be punched, the space comes back when the file closes.
  ::fallocate(file_->descriptor(), FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE,
              static_cast<off_t>(offset_), static_cast<off_t>(size_));
}

void Scratch::Space::read(std::uint64_t offset, ByteSpan out) const {
  file_->read(offset_ + offset, out);
}

void Scratch::Space::write(std::uint64_t offset, ByteView bytes) const {
  within(scratch_origin(folder_), [&] { file_->write(offset_ + offset, bytes); });
}

}  // namespace adata
