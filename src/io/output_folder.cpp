#include "io/output_folder.hpp"

#include <unistd.h>

#include "adata/error.hpp"
#include "io/staged_output.hpp"

namespace adata {
namespace {

/// Staging an output clears what a killed run left of it, unless a live one holds its lock.
void clear_abandoned(const Path& folder) {
  std::vector<Path> outputs;
  std::error_code unreadable;
  for (const auto& entry : std::filesystem::directory_iterator(folder, unreadable)) {
    if (entry.path().extension() == kLockSuffix) outputs.push_back(folder / entry.path().stem());
  }
  for (const Path& output : outputs) {
    try {
      const StagedOutput cleared(
          {output, /*overwrite=*/true, std::filesystem::is_directory(output)});
    } catch (const Error&) {
      continue;
    }
  }
}

}  // namespace

OutputFolder::OutputFolder(Path path) : path_(std::move(path)) {
  within({path_.string(), {}}, [&] {
    std::error_code failure;
    created_ = std::filesystem::create_directories(path_, failure);
    if (failure == std::errc::file_exists || failure == std::errc::not_a_directory)
      throw Error(Code::Exists, "exists and is not a folder",
                  "Remove it yourself, or choose another name");
    if (failure) throw system_failure("cannot create", failure.value());
    lock_.emplace(path_ / "");
    clear_abandoned(path_);
  });
}

OutputFolder::~OutputFolder() {
  lock_.reset();
  if (created_) ::rmdir(path_.c_str());
}

}  // namespace adata
