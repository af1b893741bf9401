#include <fmt/format.h>
#include <zip.h>

#include <algorithm>
#include <map>

#include "core/reopenable.hpp"
#include "runtime/scratch.hpp"
#include "store/zarr/key_store.hpp"
#include "store/zarr/zarr.hpp"

namespace adata {
namespace zarr {
namespace {

using Archive = std::unique_ptr<zip_t, decltype(&zip_discard)>;

Error zip_failure(zip_error_t* error, std::string_view action) {
  if (zip_error_system_type(error) == ZIP_ET_SYS && zip_error_code_system(error) != 0) {
    return system_failure(action, zip_error_code_system(error));
  }
  return damaged(fmt::format("{}: {}", action, zip_error_strerror(error)));
}

Archive open_archive(const Path& path, int flags, std::string_view action) {
  int code = 0;
  Archive archive(zip_open(path.c_str(), flags, &code), zip_discard);
  if (archive) return archive;
  zip_error_t error;
  zip_error_init_with_code(&error, code);
  const std::unique_ptr<zip_error_t, decltype(&zip_error_fini)> cleanup(&error, zip_error_fini);
  throw zip_failure(&error, action);
}

/// One entry open for reading, under the archive's lock.
class EntryReader {
 public:
  EntryReader(std::shared_ptr<zip_t> archive, zip_uint64_t index)
      : archive_(std::move(archive)), file_(zip_fopen_index(archive_.get(), index, 0), zip_fclose) {
    if (!file_) throw zip_failure(zip_get_error(archive_.get()), "cannot read");
  }

  void seek(std::uint64_t offset) const {
    if (zip_fseek(file_.get(), static_cast<zip_int64_t>(offset), SEEK_SET) != 0) throw failure();
  }

  void read(ByteSpan out) const {
    if (!out.empty() && zip_fread(file_.get(), out.data(), out.size()) != std::ssize(out))
      throw failure();
  }

  /// Reading past the end is what makes libzip check the entry's CRC.
  void verify_end() const {
    std::byte extra{};
    if (zip_fread(file_.get(), &extra, 1) != 0) throw failure();
  }

 private:
  Error failure() const { return zip_failure(zip_file_get_error(file_.get()), "cannot read"); }

  std::shared_ptr<zip_t> archive_;
  std::unique_ptr<zip_file_t, decltype(&zip_fclose)> file_;
};

class ZipStore : public KeyStore, public std::enable_shared_from_this<ZipStore> {
 public:
  ZipStore(const Path& path, Task& task)
      : archive_(path,
                 [](const Path& own) { return open_archive(own, ZIP_RDONLY, "cannot open"); }),
        task_(task.kept()) {
    const std::shared_ptr<zip_t> archive = archive_.get();
    // Zarr appends when it rewrites a key, so of entries with one name the last counts.
    for (zip_int64_t i = 0, count = zip_get_num_entries(archive.get(), 0); i < count; ++i) {
      const char* name = zip_get_name(archive.get(), i, ZIP_FL_ENC_GUESS);
      if (name != nullptr && !std::string_view(name).ends_with('/')) entries_[name] = i;
    }
    find_root();
  }

  std::optional<Extent> get(const std::string& key, Access access) const override {
    constexpr std::uint64_t kLargestHeld = 16 * kMiB;
    const auto entry = entries_.find(root_ + key);
    if (entry == entries_.end()) return std::nullopt;
    const std::scoped_lock lock(mutex_);
    const std::shared_ptr<zip_t> archive = archive_.get();
    zip_stat_t facts;
    if (zip_stat_index(archive.get(), entry->second, 0, &facts) != 0) {
      throw zip_failure(zip_get_error(archive.get()), "cannot read");
    }
    if (access == Access::Whole && facts.size <= kLargestHeld) {
      Bytes bytes(facts.size);
      const EntryReader reader(archive_.get(), facts.index);
      reader.read(bytes);
      reader.verify_end();
      return extent_in_memory(std::move(bytes));
    }
    if (facts.comp_method == ZIP_CM_STORE) {
      return Extent{std::make_shared<StoredEntry>(shared_from_this(), facts.index), 0, facts.size};
    }
    Extent& inflated = inflated_[facts.index];
    if (!inflated.source) inflated = inflate_to_scratch(facts);
    return inflated;
  }

  bool contains(const std::string& key) const override { return entries_.contains(root_ + key); }

  std::vector<std::string> list(const std::string& prefix) const override {
    const std::string start = root_ + (prefix.empty() ? "" : prefix + "/");
    std::vector<std::string> names;
    for (auto entry = entries_.lower_bound(start);
         entry != entries_.end() && entry->first.starts_with(start); ++entry) {
      std::string name = entry->first.substr(start.size());
      name = name.substr(0, name.find('/'));
      if (names.empty() || names.back() != name) names.push_back(std::move(name));
    }
    std::ranges::sort(names);
    names.erase(std::unique(names.begin(), names.end()), names.end());
    return names;
  }

 private:
  class StoredEntry : public ByteSource {
   public:
    StoredEntry(std::shared_ptr<const ZipStore> store, zip_uint64_t index)
        : store_(std::move(store)), index_(index) {}

    void read(std::uint64_t offset, ByteSpan out) const override {
      const std::scoped_lock lock(store_->mutex_);
      const EntryReader reader(store_->archive_.get(), index_);
      reader.seek(offset);
      reader.read(out);
    }

   private:
    std::shared_ptr<const ZipStore> store_;
    zip_uint64_t index_;
  };

  /// Zipping a store's folder, rather than its content, puts one or more folders above it.
  void find_root() {
    constexpr int kMostFolders = 64;
    for (int depth = 0; depth < kMostFolders && !contains("zarr.json") && !contains(".zgroup");
         ++depth) {
      std::vector<std::string> names = list("");
      std::erase_if(
          names, [](const std::string& name) { return name == "__MACOSX" || name == ".DS_Store"; });
      if (names.size() != 1) return;
      root_ += names.front() + "/";
    }
  }

  Extent inflate_to_scratch(const zip_stat_t& facts) const {
    constexpr std::uint64_t kMaxInflated = 64 * kGiB;
    if (facts.size > kMaxInflated) {
      throw Error(Code::Limit, "has a compressed zip entry past the limit of 64 GiB",
                  "Unzip the store first");
    }
    const auto space = task_->runtime().scratch().allocate(facts.size);
    const EntryReader reader(archive_.get(), facts.index);
    Bytes piece;
    for (std::uint64_t at = 0; at < facts.size; at += piece.size()) {
      task_->check_cancelled();
      piece.resize(std::min<std::uint64_t>(kMiB, facts.size - at));
      reader.read(piece);
      space->write(at, piece);
    }
    reader.verify_end();
    return space->extent();
  }

  Reopenable<zip_t> archive_;
  std::shared_ptr<Task> task_;
  std::map<std::string, zip_uint64_t> entries_;
  std::string root_;
  mutable std::mutex mutex_;
  mutable std::map<zip_uint64_t, Extent> inflated_;
};

int stop_if_cancelled(zip_t* /*archive*/, void* task) {
  return static_cast<int>(static_cast<const Task*>(task)->cancelled());
}

}  // namespace

std::shared_ptr<const KeyStore> open_zip(const Path& path, Task& task) {
  return std::make_shared<ZipStore>(path, task);
}

}  // namespace zarr

void pack_zarr(const Path& folder, const Path& zip, Task& task) {
  constexpr std::string_view kAction = "cannot write";
  constexpr std::time_t kFixedTime = 946'728'000;  // So that equal content gives equal bytes.
  std::vector<Path> files;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
    if (entry.is_regular_file()) files.push_back(entry.path());
  }
  std::ranges::sort(files);

  zarr::Archive archive = zarr::open_archive(zip, ZIP_CREATE | ZIP_EXCL, kAction);
  zip_register_cancel_callback_with_state(archive.get(), zarr::stop_if_cancelled, nullptr, &task);
  for (const Path& file : files) {
    zip_source_t* source = zip_source_file(archive.get(), file.c_str(), 0, -1);
    const zip_int64_t index = zip_file_add(archive.get(), file.lexically_relative(folder).c_str(),
                                           source, ZIP_FL_ENC_UTF_8);
    if (index < 0) zip_source_free(source);
    if (index < 0 || zip_set_file_compression(archive.get(), index, ZIP_CM_STORE, 0) != 0 ||
        zip_file_set_mtime(archive.get(), index, kFixedTime, 0) != 0) {
      throw zarr::zip_failure(zip_get_error(archive.get()), kAction);
    }
  }
  if (zip_close(archive.get()) != 0) {
    task.check_cancelled();
    throw zarr::zip_failure(zip_get_error(archive.get()), kAction);
  }
  static_cast<void>(archive.release());  // zip_close has freed it.
}

}  // namespace adata
