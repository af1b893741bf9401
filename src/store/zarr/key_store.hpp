#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "adata/task.hpp"
#include "core/file.hpp"

namespace adata::zarr {

/// Bytes under keys such as "obs/zarr.json". Thread-safe.
class KeyStore {
 public:
  /// Whether a value will be read once and whole, or a part at a time, as a shard is.
  enum class Access { Whole, Parts };

  virtual ~KeyStore() = default;

  virtual std::optional<Extent> get(const std::string& key, Access access) const = 0;
  virtual bool contains(const std::string& key) const = 0;

  /// The names directly under a prefix, sorted.
  virtual std::vector<std::string> list(const std::string& prefix) const = 0;
};

std::shared_ptr<const KeyStore> open_folder(const Path& path);

/// If the store lies in a folder within the zip, keys are relative to that.
std::shared_ptr<const KeyStore> open_zip(const Path& path, Task& task);

}  // namespace adata::zarr
