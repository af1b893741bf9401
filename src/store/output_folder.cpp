#include "adata/store/output_folder.hpp"

#include <unistd.h>

#include "adata/base/error.hpp"

namespace adata {

OutputFolder::OutputFolder(Path path) : path_(std::move(path)) {
  within({path_.string(), {}}, [&] {
    std::error_code failure;
    created_ = std::filesystem::create_directories(path_, failure);
    if (failure == std::errc::file_exists || failure == std::errc::not_a_directory)
      throw Error("exists and is not a folder", "Remove it yourself, or choose another name");
    if (failure) throw system_failure("cannot create", failure.value());
    lock_.emplace(path_ / "");
  });
}

OutputFolder::~OutputFolder() {
  lock_.reset();
  if (created_) ::rmdir(path_.c_str());
}

}  // namespace adata
