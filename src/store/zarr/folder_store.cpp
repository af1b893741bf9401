#include <algorithm>

#include "adata/error.hpp"
#include "core/file.hpp"
#include "store/zarr/key_store.hpp"

namespace adata::zarr {
namespace {

namespace fs = std::filesystem;

class FolderStore : public KeyStore {
 public:
  explicit FolderStore(const Path& root) : root_(pinned(root)) {}

  std::optional<Extent> get(const std::string& key, Access /*access*/) const override {
    if (contains(key)) return extent_of_file(root_ / key);
    if (std::error_code gone; !fs::is_directory(root_, gone)) throw changed_while_read();
    return std::nullopt;
  }

  /// A missing chunk reads as its fill value, so only true absence may count as missing: not a
  /// folder that we may not enter, a link to a file that has not been fetched, or a store that has
  /// been removed.
  bool contains(const std::string& key) const override {
    std::error_code failure;
    const fs::file_type type = fs::symlink_status(root_ / key, failure).type();
    if (type == fs::file_type::not_found) return false;
    if (failure) throw system_failure("cannot open " + key, failure.value());
    return true;
  }

  std::vector<std::string> list(const std::string& prefix) const override {
    std::vector<std::string> names;
    std::error_code failure;
    for (fs::directory_iterator entry(root_ / prefix, failure); !failure && entry != end(entry);
         entry.increment(failure)) {
      names.push_back(entry->path().filename());
    }
    if (failure) throw system_failure("cannot list", failure.value());
    std::ranges::sort(names);
    return names;
  }

 private:
  Path root_;
};

}  // namespace

std::shared_ptr<const KeyStore> open_folder(const Path& path) {
  return std::make_shared<FolderStore>(path);
}

}  // namespace adata::zarr
